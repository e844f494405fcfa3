#include "service/reports/trend/load_rules.h"

#include "service/history/rule_queries.h"

static bool has_broken_rules(const Trend *trend)
{
    for (guint i = 0; i < trend->tables->len; i++) {
        const TableTrend *table = trend->tables->pdata[i];
        for (guint day = 0; day < trend->length; day++)
            if (table->days[day].breaks_rules)
                return true;
    }
    return false;
}

/* The rules come in order, so only the table's last can be this one. */
static RuleTrend *rule_of(Trend *trend, const ListedRule *outcome)
{
    GArray *rules = trend_table(trend, outcome->table)->broken_rules;
    if (rules->len == 0 || g_array_index(rules, RuleTrend, rules->len - 1).name != outcome->name) {
        const RuleTrend rule = {.name = outcome->name, .kind = outcome->kind, .days = g_new0(RuleDay, trend->length)};
        g_array_append_val(rules, rule);
    }
    return &g_array_index(rules, RuleTrend, rules->len - 1);
}

static bool is_worse(const ListedRule *a, const ListedRule *b)
{
    const bool is_broken = a->status == RULE_BROKEN;
    return is_broken != (b->status == RULE_BROKEN) ? is_broken : a->failing >= b->failing;
}

/* `first` up to `end` are the outcomes of one rule on one partition. Its day takes the worst of them. */
static void add_partition(Trend *trend, const ListedRule *first, const ListedRule *end)
{
    const TableTrend *table = trend_table(trend, first->table);
    const TrendDay *of_table = trend_day_of(trend, table, first->partition);
    if (!of_table)
        return;
    const ListedRule *worst = first;
    const ListedRule *current = first;
    for (const ListedRule *outcome = first; outcome < end; outcome++) {
        worst = is_worse(outcome, worst) ? outcome : worst;
        current = current->stands ? current : outcome;
    }
    RuleDay *day = &rule_of(trend, first)->days[of_table - table->days];
    day->tested = true;
    day->failing += worst->failing;
    day->rows += worst->rows;
    day->still_broken |= current->status == RULE_BROKEN;
    day->waived |= current->status == RULE_WAIVED;
    if (worst->status != RULE_BROKEN)
        return;
    day->origin = !day->broken || day->origin == worst->origin ? worst->origin : ORIGIN_UNKNOWN;
    day->broken = true;
}

static bool is_same_rule_and_partition(const ListedRule *a, const ListedRule *b)
{
    return a->table == b->table && a->name == b->name && a->partition == b->partition;
}

bool load_rules(Trend *trend, Store *store, GError **error)
{
    if (!has_broken_rules(trend))
        return true;
    g_autoptr(GArray) outcomes = rule_query_courses(store, trend_day(trend, 0).text,
                                                    trend_day(trend, trend->length - 1).text, trend->strings, error);
    if (!outcomes)
        return false;
    for (guint first = 0, end = 1; first < outcomes->len; first = end++) {
        const ListedRule *all = &g_array_index(outcomes, ListedRule, 0);
        while (end < outcomes->len && is_same_rule_and_partition(&all[end], &all[first]))
            end++;
        add_partition(trend, all + first, all + end);
    }
    return true;
}
