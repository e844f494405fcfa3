#include "checks/rules/row_rule_sql.h"

#include "checks/plan/exact_sql.h"
#include "checks/rules/interval_sql.h"
#include "checks/rules/portable_pattern.h"
#include "checks/values/show.h"

/* Each function gives the WHEN clauses for a value that is not NULL; or NULL. */

static char *shown_text(const Plan *plan, const Relation *relation, const RowRule *rule)
{
    const CompareKind kind = rule->reading.kind;
    return kind == COMPARE_TEXT || kind == COMPARE_NUMBER
               ? exact_sql_value_text(plan, relation, row_rule_column(rule, 0))
               : NULL;
}

static char *when_unlisted(const Plan *plan, const Relation *relation, const RowRule *rule)
{
    g_autofree char *text = shown_text(plan, relation, rule);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < rule->values->len; i++) {
        const CanonicalValue *value = &g_array_index(rule->values, CanonicalValue, i);
        if (value->kind == CANONICAL_NUMBER && value->number.form == NUMBER_LONG)
            return NULL;
        g_autofree char *shown = show_canonical(&rule->reading, value);
        g_autofree char *literal = shown != NULL ? sql_string(relation->dialect, shown) : NULL;
        if (literal != NULL)
            g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", literal);
    }
    if (text == NULL || list->len == 0)
        return NULL;
    g_autofree char *comparable = exact_sql_comparable(relation, text);
    return g_strdup_printf("WHEN %s IN (%s) THEN 0 WHEN %s IS NOT NULL THEN 1", comparable, list->str, comparable);
}

static char *when_unmatched(const Plan *plan, const Relation *relation, const RowRule *rule)
{
    g_autofree char *text = shown_text(plan, relation, rule);
    g_autofree char *pattern = text != NULL ? portable_pattern(rule->rule->pattern) : NULL;
    if (pattern == NULL)
        return NULL;
    g_autofree char *is_unportable = exact_sql_search(relation, text, UNPORTABLE_TEXT);
    g_autofree char *matches = exact_sql_search(relation, text, pattern);
    return g_strdup_printf("WHEN NOT %s THEN (CASE WHEN %s THEN 0 ELSE 1 END)", is_unportable, matches);
}

static char *when_in_interval(const Plan *plan, Side side, const Relation *relation, const RowRule *rule)
{
    g_autoptr(GString) inside = g_string_new(NULL);
    g_autoptr(GString) outside = g_string_new(NULL);
    if (!interval_conditions(plan, side, relation, rule, &(IntervalConditions){.inside = inside, .outside = outside}))
        return NULL;
    const bool counts_inside = rule->rule->kind == RULE_FRESH;
    return g_strdup_printf("WHEN %s THEN %d WHEN %s THEN %d", inside->str, counts_inside, outside->str, !counts_inside);
}

static char *when_not_null(const Plan *plan, Side side, const Relation *relation, const RowRule *rule)
{
    switch (rule->rule->kind) {
    case RULE_NOT_NULL:
        return g_strdup("ELSE 0");
    case RULE_VALUES:
        return when_unlisted(plan, relation, rule);
    case RULE_PATTERN:
        return when_unmatched(plan, relation, rule);
    case RULE_RANGE:
    case RULE_FRESH:
        return when_in_interval(plan, side, relation, rule);
    default:
        return NULL;
    }
}

char *row_rule_sql(const Plan *plan, Side side, const Relation *relation, const RowRule *rule)
{
    g_autofree char *is_null = exact_sql_is_null(plan, relation, row_rule_column(rule, 0));
    g_autofree char *others = is_null != NULL ? when_not_null(plan, side, relation, rule) : NULL;
    if (others == NULL)
        return NULL;
    return g_strdup_printf("(CASE WHEN %s THEN %d %s END)", is_null, rule->rule->kind == RULE_NOT_NULL, others);
}
