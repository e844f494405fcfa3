#include "checks/verdict/rule_advice.h"

#include "checks/verdict/causes.h"
#include "common/config_writer.h"
#include "common/names.h"

typedef struct {
    const char *code;
    GString *rules;
    GString *remarks; /* clauses, each after "; " */
} CauseRules;

struct RuleAdvice {
    const Plan *plan;
    GArray *causes; /* CauseRules */
};

static void cause_rules_clear(gpointer data)
{
    const CauseRules *cause = data;
    g_string_free(cause->rules, true);
    g_string_free(cause->remarks, true);
}

RuleAdvice *rule_advice_new(const Plan *plan)
{
    RuleAdvice *advice = g_new(RuleAdvice, 1);
    *advice = (RuleAdvice){.plan = plan, .causes = g_array_new(false, false, sizeof(CauseRules))};
    g_array_set_clear_func(advice->causes, cause_rules_clear);
    return advice;
}

void rule_advice_free(RuleAdvice *advice)
{
    if (advice == NULL)
        return;
    g_array_unref(advice->causes);
    g_free(advice);
}

void advised_rule_clear(AdvisedRule *rule)
{
    for (Side side = SOURCE; side < SIDES; side++)
        g_clear_pointer(&rule->sql[side], g_free);
}

SqlOperand advised_rule_operand(const Plan *plan, size_t column, Side side)
{
    return (SqlOperand){.engine = conversion_engine(plan_relation(plan, side, 0)->dialect),
                        .type = plan_column(plan, column)->comparison.types[side],
                        .sql = "{column}"};
}

static const CauseRules *rules_of(RuleAdvice *advice, const char *code)
{
    for (guint i = 0; i < advice->causes->len; i++)
        if (g_str_equal(g_array_index(advice->causes, CauseRules, i).code, code))
            return &g_array_index(advice->causes, CauseRules, i);
    const CauseRules added = {.code = code, .rules = g_string_new(NULL), .remarks = g_string_new(NULL)};
    g_array_append_val(advice->causes, added);
    return &g_array_index(advice->causes, CauseRules, advice->causes->len - 1);
}

/* A rule's name is a glob with no escapes, and ignores case. NULL if any such glob would pick another column too. */
static char *glob_for(const Plan *plan, const ColumnMapping *mapping)
{
    g_autofree char *glob = g_strdelimit(g_strdup(mapping->name), "*", '?');
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *other = plan->mappings->pdata[i];
        if (other != mapping && name_matches(glob, other->name))
            return NULL;
    }
    return g_steal_pointer(&glob);
}

static void append_rule(GString *out, const char *glob, const AdvisedRule *rule)
{
    g_string_append(out, out->len > 0 ? ", {" : "{");
    config_write_setting(out, "name", glob, true);
    config_write_setting(out, "target", rule->target, true);
    config_write_setting(out, "source_sql", rule->sql[SOURCE], true);
    config_write_setting(out, "target_sql", rule->sql[TARGET], true);
    if (rule->scale != UNBOUNDED)
        g_string_append_printf(out, " scale = %d;", rule->scale);
    if (rule->digits != UNBOUNDED)
        g_string_append_printf(out, " digits = %d;", rule->digits);
    config_write_setting(out, "rounding", rule->truncates ? "truncate" : NULL, true);
    g_string_append(out, " }");
}

void rule_advice_add(RuleAdvice *advice, const char *code, size_t column, const AdvisedRule *rule)
{
    const Plan *plan = advice->plan;
    const ColumnMapping *mapping = plan_column(plan, column)->mapping;
    const CauseRules *cause = rules_of(advice, code);
    g_autofree char *glob = glob_for(plan, mapping);
    if (rule->target == NULL && rule->sql[SOURCE] == NULL && rule->sql[TARGET] == NULL) {
        g_string_append_printf(cause->remarks, "; no rule is known that would allow it in %s, from %s to %s",
                               mapping->name, advised_rule_operand(plan, column, SOURCE).engine,
                               advised_rule_operand(plan, column, TARGET).engine);
        return;
    }
    if (glob == NULL) {
        g_string_append_printf(cause->remarks, "; a rule for %s would pick another column too", mapping->name);
        return;
    }
    append_rule(cause->rules, glob, rule);
    /* The SQL that is in force is not repeated, since it may hold a secret. */
    for (Side side = SOURCE; side < SIDES; side++)
        if (rule->sql[side] != NULL && mapping->rule.sql[side] != NULL)
            g_string_append_printf(cause->remarks, "; for %s, write its present %s_sql in place of {column}",
                                   mapping->name, side_name(side));
}

/* SQL's own quotes are easier to read between double quotes, but there a shell may expand a "!". */
static char *as_flag(const char *list)
{
    if (strchr(list, '\'') == NULL || strchr(list, '!') != NULL) {
        g_autofree char *quoted = g_shell_quote(list);
        return g_strconcat("--columns ", quoted, NULL);
    }
    GString *flag = g_string_new("--columns \"");
    for (const char *at = list; *at != '\0'; at++)
        g_string_append_c(g_string_append(flag, strchr("\"\\`$", *at) != NULL ? "\\" : ""), *at);
    return g_string_free(g_string_append_c(flag, '"'), false);
}

void rule_advice_report(const RuleAdvice *advice, TableResult *result)
{
    for (guint i = 0; i < advice->causes->len; i++) {
        const CauseRules *cause = &g_array_index(advice->causes, CauseRules, i);
        g_autofree char *list = g_strconcat("(", cause->rules->str, ")", NULL);
        g_autofree char *setting =
            advice->plan->request.from_flags ? as_flag(list) : g_strconcat("columns = ", list, NULL);
        causes_add(result, cause->code, g_strdup(""),
                   cause->rules->len == 0 ? g_strdup(cause->remarks->str + strlen("; "))
                                          : g_strdup_printf("if that is meant for every row, allow it with %s%s",
                                                            setting, cause->remarks->str));
    }
}
