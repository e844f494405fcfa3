#include "service/reports/trend/review.h"

#include "checks/model/result_json.h"
#include "common/format.h"
#include "common/units.h"
#include "service/reports/formatting.h"
#include "service/reports/trend/decisions.h"
#include "service/reports/trend/recommendations.h"
#include "service/reports/trend/rule_courses.h"
#include "service/reports/trend/series.h"
#include "service/reports/trend/shares.h"

#include <math.h>

const ReviewTopic review_topics[] = {
    {"alerts", "Most alerts", .analyse = analyse_alerts},
    {"differing", "Still differing", .analyse = analyse_differing},
    {"rules", "Broken rules", .analyse = analyse_rules},
    {"persisting", "Small differences that persist or grow", .analyse = analyse_persisting},
    {"late", "Late syncs", .analyse = analyse_lateness},
    {"incidents", "Time to close incidents", .analyse = NULL},
    {"volumes", "Unusual volumes", .analyse = analyse_volumes},
    {"unchecked", "Not checked", .analyse = analyse_unchecked},
    {"acceptances", "Acceptances", .analyse = analyse_acceptances, .is_record = true},
    {"waivers", "Waivers", .analyse = analyse_waivers, .is_record = true},
    {0},
};

typedef struct {
    double score;
    json_t *item;
} RankedItem;

/* Takes the reference to `facts`, which may be NULL. */
static void add_ranked(GArray *ranking, const char *table, const char *owner, json_t *facts, double score)
{
    if (!facts)
        return;
    RankedItem ranked = {.score = score, .item = json_pack("{ss ss?}", "table", table, "owner", owner)};
    json_object_update_new(ranked.item, facts);
    g_array_append_val(ranking, ranked);
}

static int compare_scores(gconstpointer a, gconstpointer b)
{
    double more = ((const RankedItem *)b)->score - ((const RankedItem *)a)->score;
    return more != 0 ? (more > 0) - (more < 0)
                     : strcmp(json_text_member(((const RankedItem *)a)->item, "table"),
                              json_text_member(((const RankedItem *)b)->item, "table"));
}

/* Moves the items to the end of `list`, highest score first. */
static json_t *append_ranked(GArray *ranking, json_t *list)
{
    g_array_sort(ranking, compare_scores);
    for (guint i = 0; i < ranking->len; i++)
        json_array_append_new(list, g_array_index(ranking, RankedItem, i).item);
    g_array_set_size(ranking, 0);
    return list;
}

/* Also stores each table's analysis in its object of `analyses`, for the advice. */
static json_t *analyse_tables(const Trend *trend, const ReviewTopic *topic, json_t *analyses)
{
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(RankedItem));
    for (guint i = 0; i < trend->tables->len; i++) {
        const TableTrend *table = trend->tables->pdata[i];
        double score = 0;
        g_autoptr(json_t) analysis = topic->analyse(trend, table, &score);
        if (!analysis)
            continue;
        json_object_set(json_array_get(analyses, i), topic->key, analysis);
        g_autoptr(json_t) items = json_is_array(analysis) ? json_incref(analysis) : json_pack("[O]", analysis);
        for (size_t item = 0; item < json_array_size(items); item++)
            add_ranked(ranking, table->id, table->owner, json_incref(json_array_get(items, item)), score);
    }
    return append_ranked(ranking, json_array());
}

static json_t *advise_all(const Trend *trend, const json_t *analyses)
{
    json_t *list = json_array();
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(RankedItem));
    for (AdviceKind kind = 0; kind < ADVICE_KINDS; kind++) {
        for (guint i = 0; i < trend->tables->len; i++) {
            const TableTrend *table = trend->tables->pdata[i];
            double score = 0;
            json_t *advice = advise(kind, trend, table, json_array_get(analyses, i), &score);
            add_ranked(ranking, table->id, table->owner, advice, score);
        }
        append_ranked(ranking, list);
    }
    return list;
}

/* The longest first, open or closed. */
static json_t *list_incidents(const Trend *trend)
{
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(RankedItem));
    for (guint i = 0; i < trend->incidents->len; i++) {
        const TrendIncident *incident = &g_array_index(trend->incidents, TrendIncident, i);
        const TableTrend *table = incident->of_table ? g_hash_table_lookup(trend->by_id, incident->subject) : NULL;
        const char *partition = *incident->partition ? incident->partition : NULL;
        g_autofree char *time = duration_text(incident->lasted);
        json_t *text = json_sprintf("%s: %s %s", partition ? partition : incident->problem,
                                    incident->open ? "open for" : "closed after", time);
        add_ranked(ranking, incident->subject, table ? table->owner : NULL,
                   json_pack("{ss? ss sb sI so}", "partition", partition, "problem", incident->problem, "open",
                             incident->open, "seconds", (json_int_t)(incident->lasted / G_TIME_SPAN_SECOND), "text",
                             text),
                   (double)incident->lasted);
    }
    return append_ranked(ranking, json_array());
}

static json_t *total_incidents(const Trend *trend)
{
    g_autoptr(GArray) times = series_new();
    GTimeSpan longest = 0;
    for (guint i = 0; i < trend->incidents->len; i++) {
        const TrendIncident *incident = &g_array_index(trend->incidents, TrendIncident, i);
        if (!incident->open)
            series_add(times, (double)incident->lasted);
        longest = incident->open ? longest : MAX(longest, incident->lasted);
    }
    GTimeSpan median = times->len ? llround(series_median(times, 0, times->len)) : 0;
    g_autofree char *median_text = duration_text(median);
    g_autofree char *longest_text = duration_text(longest);
    g_autoptr(GString) text = g_string_new(NULL);
    if (times->len)
        append_item(text, "", "%s closed, half within %s and all within %s", show_count(times->len).text, median_text,
                    longest_text);
    if (trend->incidents->len > times->len)
        append_item(text, "; ", "%s still open", show_count(trend->incidents->len - times->len).text);
    return json_pack("{si si so? so? ss}", "closed", (int)times->len, "open", (int)(trend->incidents->len - times->len),
                     "median_seconds", times->len ? json_integer(median / G_TIME_SPAN_SECOND) : NULL, "longest_seconds",
                     times->len ? json_integer(longest / G_TIME_SPAN_SECOND) : NULL, "text", text->str);
}

static json_t *total_days(const Trend *trend)
{
    json_int_t checked = 0;
    json_int_t clean = 0;
    json_int_t alerts = 0;
    for (guint i = 0; i < trend->tables->len; i++) {
        const TrendDay *days = ((const TableTrend *)trend->tables->pdata[i])->days;
        for (const TrendDay *day = days; day < days + trend->length; day++) {
            checked += day->worst != GRADE_UNCHECKED;
            clean += day->worst == GRADE_MATCH;
            alerts += day->alerts;
        }
    }
    json_t *totals = json_pack("{si sI sI sI so}", "tables", (int)trend->tables->len, "checked_days", checked,
                               "clean_days", clean, "alerts", alerts, "incidents", total_incidents(trend));
    json_object_update_new(totals, shares_of_all(trend));
    const json_t *nights = json_object_get(totals, "nights");
    json_object_set_new(
        totals, "text",
        json_sprintf("%s, %s; clean on %s of %s", count_with_noun(trend->tables->len, "table").text,
                     count_with_noun(alerts, "alert").text,
                     show_count(json_integer_value(json_object_get(nights, "clean"))).text,
                     count_with_noun(json_integer_value(json_object_get(nights, "due")), "night").text));
    return totals;
}

static json_t *names_json(char *const *names)
{
    json_t *list = names ? json_array() : json_null();
    for (char *const *name = names; name && *name; name++)
        json_array_append_new(list, json_string(*name));
    return list;
}

json_t *review_new(const Trend *trend)
{
    json_t *review = json_pack(
        "{ss ss s{ss ss} s{so so} so so}", "from", trend_day(trend, 0).text, "until",
        trend_day(trend, trend->length - 1).text, "before", "from", trend_day(trend, -(int64_t)trend->days_before).text,
        "until", trend_day(trend, -1).text, "filter", "tables", names_json(trend->filter.tables), "owners",
        names_json(trend->filter.owners), "totals", total_days(trend), "owners", shares_by_owner(trend));
    g_autoptr(json_t) analyses = json_array();
    for (guint i = 0; i < trend->tables->len; i++)
        json_array_append_new(analyses, json_object());
    for (const ReviewTopic *topic = review_topics; topic->key; topic++)
        json_object_set_new(review, topic->key,
                            topic->analyse ? analyse_tables(trend, topic, analyses) : list_incidents(trend));
    json_object_set_new(review, "advice", advise_all(trend, analyses));
    return review;
}
