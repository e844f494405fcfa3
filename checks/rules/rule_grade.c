#include "checks/rules/rule_grade.h"

#include "checks/values/threshold.h"
#include "common/format.h"

int64_t rule_rows_off(const Rule *rule, int64_t rows)
{
    const int64_t min = rule->min != NULL ? g_ascii_strtoll(rule->min, NULL, 10) : 0;
    const int64_t max = rule->max != NULL ? g_ascii_strtoll(rule->max, NULL, 10) : INT64_MAX;
    return rows < min ? min - rows : rows > max ? rows - max : 0;
}

/* A share of no rows allows none, though an `sql` rule may give some. */
bool rule_allows(const Rule *rule, int64_t failing, int64_t rows)
{
    if (failing == 0 || rule->allow == NULL || (rows == 0 && threshold_is_share(rule->allow)))
        return failing == 0;
    g_auto(Ratio) part = ratio_of_count(failing);
    g_auto(Ratio) whole = ratio_of_count(rows);
    return threshold_compare(rule->allow, &part, &whole) <= 0;
}

RuleOrigin rule_origin_of(int64_t failing, int64_t source_failing, const TableResult *result)
{
    if (source_failing == COUNT_UNKNOWN)
        return ORIGIN_UNKNOWN;
    if (source_failing >= failing)
        return ORIGIN_SOURCE;
    return source_failing + MAX(result->rows.in_flight, 0) >= failing ? ORIGIN_UNKNOWN : ORIGIN_SYNC;
}

/* To follow "12 rows". It quotes no setting that could be a row's value. */
static char *what_fails(const Rule *rule)
{
    g_autofree char *columns = rule->columns != NULL ? g_strjoinv(", ", rule->columns) : NULL;
    switch (rule->kind) {
    case RULE_NOT_NULL:
        return g_strdup_printf("with no %s", columns);
    case RULE_UNIQUE:
        return g_strdup_printf("with the %s of another", columns);
    case RULE_VALUES:
        return g_strdup_printf("whose %s is none of the listed values", columns);
    case RULE_RANGE:
        return g_strdup_printf("whose %s is out of range", columns);
    case RULE_PATTERN:
        return g_strdup_printf("whose %s does not match the pattern", columns);
    case RULE_REFERENCES:
        return g_strdup_printf("whose %s is not in %s", columns, rule->table);
    default:
        return g_strdup("from its query");
    }
}

static char *describe(const Rule *rule, const RuleResult *outcome)
{
    if (rule->kind == RULE_FRESH)
        return g_strdup_printf("no row's %s is from the last %s", rule->columns[0],
                               show_span(rule->within / G_TIME_SPAN_SECOND).text);
    if (rule->kind == RULE_ROWS) {
        const bool is_short = rule->min != NULL && outcome->rows < g_ascii_strtoll(rule->min, NULL, 10);
        return g_strdup_printf("%s, where there must be at %s %s", show_rows(outcome->rows).text,
                               is_short ? "least" : "most",
                               show_count(outcome->rows + (is_short ? outcome->failing : -outcome->failing)).text);
    }
    g_autofree char *what = what_fails(rule);
    if (outcome->rows == 0)
        return g_strdup_printf("%s %s", show_rows(outcome->failing).text, what);
    return g_strdup_printf("%s %s (%s)", show_rows(outcome->failing).text, what,
                           show_share((double)outcome->failing, (double)outcome->rows).text);
}

void rule_grade(const Rule *rule, const Waiver *waiver, RuleResult *outcome, TableResult *result)
{
    static const char *const origins[] = {[ORIGIN_UNKNOWN] = "",
                                          [ORIGIN_SOURCE] = "; the source has the same fault",
                                          [ORIGIN_SYNC] = "; the sync is at fault"};
    if (outcome->status == RULE_WAITING) {
        outcome->message = g_strdup_printf("rule %s waits for the sync of %s", rule->name, rule->table);
        result_note(result, "%s", outcome->message);
        return;
    }
    if (outcome->failing == 0)
        return;
    g_autofree char *what = describe(rule, outcome);
    if (outcome->status == RULE_PASSED) {
        outcome->message = g_strdup_printf("rule %s allows %s", rule->name, what);
        result_note(result, "%s", outcome->message);
        return;
    }
    outcome->message = g_strdup_printf("rule %s is broken: %s%s", rule->name, what, origins[outcome->origin]);
    if (waiver == NULL) {
        result_raise(result, rule->severity, "%s", outcome->message);
        return;
    }
    outcome->status = RULE_WAIVED;
    result_add_waiver(result, waiver, outcome->message);
}
