#include "checks/model/rule.h"

const char *const rule_kind_names[RULE_KINDS + 1] = {"not_null",   "unique", "values", "range", "pattern",
                                                     "references", "rows",   "fresh",  "sql",   NULL};

BoundKind rule_bound_kind(const char *text)
{
    Moment moment;
    if (spec_is_number(text))
        return BOUND_NUMBER;
    if (moment_parse(text, strlen(text), &moment) != MOMENT_INVALID)
        return BOUND_MOMENT;
    return moment_parse_time(text, strlen(text), &moment) ? BOUND_TIME : BOUND_INVALID;
}

bool rule_kind_parse(const char *text, RuleKind *kind)
{
    for (RuleKind each = 0; each < RULE_KINDS; each++) {
        if (g_strcmp0(text, rule_kind_names[each]) == 0) {
            *kind = each;
            return true;
        }
    }
    return false;
}

bool rule_tests_rows(const Rule *rule)
{
    return rule->kind != RULE_REFERENCES && rule->kind != RULE_ROWS && rule->kind != RULE_SQL;
}

bool rule_fail(const Rule *rule, GError **error)
{
    return FAIL_WITHIN(error, "%s: rule %s: ", rule->place, rule->name);
}

Partition rule_referenced_partition(const Rule *rule, Partition partition)
{
    const int64_t last_hour = partition_add(partition, 1).wall - SECONDS_PER_HOUR;
    const Grain grain = rule->referenced->grain;
    return (Partition){.grain = grain, .wall = last_hour - (grain == GRAIN_DAY ? last_hour % SECONDS_PER_DAY : 0)};
}
