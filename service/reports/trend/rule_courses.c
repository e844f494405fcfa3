#include "service/reports/trend/rule_courses.h"

#include "service/reports/formatting.h"

enum { DAYS_IN_TEXT = 7 };

typedef struct {
    int tested;
    int broken;
    int still_broken;
    int fixed;
    int waived;
    guint last_broken; /* the day's index */
} RuleTotals;

static bool is_fixed(const RuleDay *day)
{
    return day->broken && !day->still_broken && !day->waived;
}

static RuleTotals total_days(const Trend *trend, const RuleTrend *rule)
{
    RuleTotals totals = {0};
    for (guint i = 0; i < trend->length; i++) {
        totals.tested += rule->days[i].tested;
        totals.broken += rule->days[i].broken;
        totals.still_broken += rule->days[i].still_broken;
        totals.fixed += is_fixed(&rule->days[i]);
        totals.waived += rule->days[i].waived;
        totals.last_broken = rule->days[i].broken ? i : totals.last_broken;
    }
    return totals;
}

static json_t *days_json(const Trend *trend, const RuleTrend *rule)
{
    json_t *days = json_array();
    for (guint i = 0; i < trend->length; i++) {
        const RuleDay *day = &rule->days[i];
        if (!day->tested)
            continue;
        json_t *share =
            rule_has_share(rule->kind, day->rows) ? json_real((double)day->failing / (double)day->rows) : json_null();
        json_array_append_new(days, json_pack("{ss sb sb sb sI so ss?}", "day", trend_day(trend, i).text, "passed",
                                              !day->broken && !day->waived, "fixed", is_fixed(day), "waived",
                                              day->waived, "failing", (json_int_t)day->failing, "share", share,
                                              "origin", rule_origin_name(day->origin)));
    }
    return days;
}

/* `fresh` fails as a whole, and `rows` counts the rows that are short or over. */
static void append_last_failure(GString *text, const RuleTrend *rule, const RuleDay *day)
{
    if (rule->kind == RULE_ROWS)
        append_item(text, ": ", "off by %s", show_rows(day->failing).text);
    else if (rule->kind != RULE_FRESH)
        append_item(text, ": ", "%s", show_rows(day->failing).text);
    if (rule_has_share(rule->kind, day->rows))
        append_item(text, " ", "(%s)", show_share((double)day->failing, (double)day->rows).text);
    if (day->origin != ORIGIN_UNKNOWN)
        append_item(text, ", ", "from the %s", rule_origin_name(day->origin));
}

static void append_course(GString *text, const Trend *trend, const RuleTrend *rule, int tested)
{
    g_autoptr(GString) counts = g_string_new(tested > DAYS_IN_TEXT ? "…" : NULL);
    int left = tested;
    for (const RuleDay *day = rule->days; day < rule->days + trend->length; day++) {
        if (!day->tested)
            continue;
        if (left <= DAYS_IN_TEXT)
            append_item(counts, " → ", "%s", show_count(day->failing).text);
        left--;
    }
    append_item(text, "; ", "by day %s", counts->str);
}

static json_t *describe(const Trend *trend, const RuleTrend *rule, RuleTotals totals)
{
    const RuleDay *last = &rule->days[totals.last_broken];
    g_autoptr(GString) text = g_string_new(rule->name);
    append_item(text, " ", "broke on %d of %s", totals.broken, count_with_noun(totals.tested, "day").text);
    if (totals.fixed)
        append_item(text, ", ", "%d since fixed", totals.fixed);
    if (totals.waived)
        append_item(text, ", ", "waived on %d", totals.waived);
    append_item(text, "; ", "last on %s", trend_day(trend, totals.last_broken).text);
    append_last_failure(text, rule, last);
    if (totals.tested > 1)
        append_course(text, trend, rule, totals.tested);
    return json_pack("{ss ss si si ss ss? so ss}", "rule", rule->name, "check", rule_kind_names[rule->kind],
                     "broken_days", totals.broken, "unfixed_days", totals.still_broken, "last_day",
                     trend_day(trend, totals.last_broken).text, "origin", rule_origin_name(last->origin), "days",
                     days_json(trend, rule), "text", text->str);
}

/* A day that is not fixed outweighs all those that are. */
static double score_of(const Trend *trend, RuleTotals totals)
{
    return totals.still_broken + totals.broken / (trend->length + 1.0);
}

static int compare_worst_first(gconstpointer a, gconstpointer b, void *trend)
{
    const double more = score_of(trend, total_days(trend, b)) - score_of(trend, total_days(trend, a));
    return (more > 0) - (more < 0);
}

json_t *analyse_rules(const Trend *trend, const TableTrend *table, double *score)
{
    if (table->broken_rules->len == 0)
        return NULL;
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(RuleTrend));
    g_array_append_vals(rules, table->broken_rules->data, table->broken_rules->len);
    g_array_sort_with_data(rules, compare_worst_first, (void *)trend);
    json_t *items = json_array();
    for (guint i = 0; i < rules->len; i++) {
        const RuleTrend *rule = &g_array_index(rules, RuleTrend, i);
        const RuleTotals totals = total_days(trend, rule);
        *score = MAX(*score, score_of(trend, totals));
        json_array_append_new(items, describe(trend, rule, totals));
    }
    return items;
}
