#include "checks/model/rule_result.h"

static void rule_result_free(gpointer data)
{
    RuleResult *result = data;
    g_free(result->name);
    g_free(result->message);
    g_ptr_array_unref(result->keys);
    g_free(result);
}

GPtrArray *rule_results_new(void)
{
    return g_ptr_array_new_with_free_func(rule_result_free);
}

RuleResult *rule_results_add(GPtrArray *results, const char *name, RuleKind kind)
{
    RuleResult *result = g_new(RuleResult, 1);
    *result = (RuleResult){.name = g_utf8_make_valid(name, -1),
                           .kind = kind,
                           .keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    g_ptr_array_add(results, result);
    return result;
}

guint rule_results_count(const GPtrArray *results, RuleStatus status)
{
    guint count = 0;
    for (guint i = 0; i < results->len; i++)
        count += ((const RuleResult *)results->pdata[i])->status == status;
    return count;
}

const char *rule_origin_name(RuleOrigin origin)
{
    return origin == ORIGIN_SOURCE ? "source" : origin == ORIGIN_SYNC ? "sync" : NULL;
}

RuleOrigin rule_origin_parse(const char *text)
{
    for (RuleOrigin origin = ORIGIN_SOURCE; origin <= ORIGIN_SYNC; origin++)
        if (g_strcmp0(text, rule_origin_name(origin)) == 0)
            return origin;
    return ORIGIN_UNKNOWN;
}
