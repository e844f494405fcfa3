#include "service/reports/trend/analyses.h"

#include "common/clock.h"
#include "common/format.h"
#include "service/reports/formatting.h"
#include "service/reports/trend/series.h"
#include "service/schedule/timetable.h"

#include <math.h>

#define SMALL_SHARE 0.01
#define GROWTH_FACTOR 1.5

enum { PERSISTING_DAYS = 3, MIN_SYNCS = 4, LATER_BY_SECONDS = 15 * 60, DAYS_NAMED = 3 };

/* [{code, alerts}], most first. */
static json_t *rank_causes(json_t *counts)
{
    json_t *ranked = json_array();
    const char *code = NULL;
    json_t *alerts = NULL;
    json_object_foreach(counts, code, alerts)
    {
        size_t place = 0;
        while (json_integer_value(json_object_get(json_array_get(ranked, place), "alerts")) >=
               json_integer_value(alerts))
            place++;
        json_array_insert_new(ranked, place, json_pack("{ss sO}", "code", code, "alerts", alerts));
    }
    return ranked;
}

json_t *analyse_alerts(const Trend *trend, const TableTrend *table, double *score)
{
    int alerts = 0;
    int days = 0;
    int critical = 0;
    for (guint i = 0; i < trend->length; i++) {
        alerts += table->days[i].alerts;
        days += table->days[i].alerts > 0;
        critical += table->days[i].worst == GRADE_CRITICAL;
    }
    if (alerts == 0)
        return NULL;
    json_t *causes = rank_causes(table->causes);
    g_autoptr(GString) text = g_string_new(count_with_noun(alerts, "alert").text);
    if (days != alerts)
        append_item(text, " on ", "%s", count_with_noun(days, "day").text);
    for (size_t i = 0; i < json_array_size(causes); i++) {
        const json_t *cause = json_array_get(causes, i);
        append_item(text, i ? ", " : ": ", "%s (%s)", json_string_value(json_object_get(cause, "code")),
                    show_count(json_integer_value(json_object_get(cause, "alerts"))).text);
    }
    *score = alerts + critical / (trend->length + 1.0);
    return json_pack("{si si so ss}", "alerts", alerts, "days", days, "causes", causes, "text", text->str);
}

/* What differs on a day, such as "12 rows (0.4%)". */
static void add_difference(GString *text, const TableTrend *table, RowVolume volume)
{
    if (volume.differing)
        append_item(text, "", "%s (%s)", show_rows(volume.differing).text,
                    show_share((double)volume.differing, (double)volume.rows[SOURCE]).text);
    else if (volume.sum_gap > 0)
        append_item(text, "", "%s by %.10g", table->sum_name, volume.sum_gap);
    else
        append_item(text, "", "its schema or a metric");
}

json_t *analyse_differing(const Trend *trend, const TableTrend *table, double *score)
{
    int64_t first = -1;
    int64_t last = -1;
    int days = 0;
    for (guint i = 0; i < trend->length; i++) {
        first = first < 0 && table->days[i].differs ? i : first;
        last = table->days[i].differs ? i : last;
        days += table->days[i].differs;
    }
    Partition since = partition_add(trend->first, first);
    if (days == 0 || (table->differs_since && !partition_parse(table->differs_since, &since, NULL)))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (table->differs_since)
        g_string_printf(text, "since %s; latest, ", table->differs_since);
    else if (days == 1)
        g_string_printf(text, "only %s, still not fixed: ", trend_day(trend, first).text);
    else
        g_string_printf(text, "%d days from %s to %s, still not fixed; latest, ", days, trend_day(trend, first).text,
                        trend_day(trend, last).text);
    add_difference(text, table, table->days[last].current);
    double age = (double)(partition_add(trend->first, trend->length).wall - since.wall);
    *score = table->differs_since ? age : -1 / age;
    return json_pack("{ss? ss ss si ss}", "since", table->differs_since, "first_day", trend_day(trend, first).text,
                     "last_day", trend_day(trend, last).text, "days", days, "text", text->str);
}

/* `amounts` are differing rows, or with `sum` the gaps in that sum. */
static json_t *describe_drift(const GArray *amounts, const char *sum, bool growing)
{
    double first = series_at(amounts, 0);
    double last = series_at(amounts, amounts->len - 1);
    double usual = series_median(amounts, 0, amounts->len);
    json_t *text = NULL;
    if (growing && sum)
        text =
            json_sprintf("growing: the gap in %s went from %.10g to %.10g in %u days", sum, first, last, amounts->len);
    else if (growing)
        text = json_sprintf("growing: from %s to %s in %u days", show_count(llround(first)).text,
                            show_rows(llround(last)).text, amounts->len);
    else if (sum)
        text = json_sprintf("persists: %s is off by about %.10g, %u days in a row", sum, usual, amounts->len);
    else
        text = json_sprintf("persists: about %s a day, %u days in a row", show_rows(llround(usual)).text, amounts->len);
    return json_pack("{sb si ss sf sf so}", "growing", growing, "days", (int)amounts->len, "measure",
                     sum ? sum : "rows", "first", first, "last", last, "text", text);
}

/* A difference that began small, and that every checked day since has had. */
json_t *analyse_persisting(const Trend *trend, const TableTrend *table, double *score)
{
    g_autoptr(GArray) rows = series_new();
    g_autoptr(GArray) sums = series_new();
    bool small = false;
    for (guint i = 0; table->differs_since && i < trend->length; i++) {
        const TrendDay *day = &table->days[i];
        if (!day->differs || strncmp(trend_day(trend, i).text, table->differs_since, strlen("2026-12-24")) < 0)
            continue;
        if (rows->len == 0)
            small = day->now == GRADE_MINOR ||
                    (double)day->current.differing <= SMALL_SHARE * (double)day->current.rows[SOURCE];
        series_add(rows, (double)day->current.differing);
        if (!day->current.gap_unknown)
            series_add(sums, day->current.sum_gap);
    }
    if (!small || rows->len < PERSISTING_DAYS)
        return NULL;
    bool in_rows = series_median(rows, 0, rows->len) > 0;
    const GArray *amounts = in_rows ? rows : sums;
    if (amounts->len < PERSISTING_DAYS || series_median(amounts, 0, amounts->len) == 0)
        return NULL;
    SeriesRise rise = series_rise(amounts);
    bool growing = rise.steady && rise.late >= rise.early * GROWTH_FACTOR;
    *score = amounts->len + (growing ? trend->length : 0);
    return describe_drift(amounts, in_rows ? NULL : table->sum_name, growing);
}

static Shown show_minutes(double seconds)
{
    return show_span(llround(seconds < 60 ? seconds : round(seconds / 60) * 60));
}

json_t *analyse_lateness(const Trend *trend, const TableTrend *table, double *score)
{
    g_autoptr(GArray) delays = series_new();
    const TrendDay *latest = NULL;
    int late_days = 0;
    int failed = 0;
    int64_t worst = 0;
    for (const TrendDay *day = table->days; day < table->days + trend->length; day++) {
        late_days += day->missed_deadline;
        failed += day->failed_syncs;
        worst = MAX(worst, day->late);
        if (day->synced) {
            latest = day;
            series_add(delays, (double)day->delay);
        }
    }
    SeriesRise rise = delays->len >= MIN_SYNCS ? series_rise(delays) : (SeriesRise){0};
    bool later = rise.steady && rise.late - rise.early >= LATER_BY_SECONDS;
    if (!late_days && !failed && !later)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (late_days)
        append_item(text, "; ", "missed its deadline on %s", count_with_noun(late_days, "day").text);
    if (worst > 0)
        append_item(text, ", ", "by up to %s", show_minutes((double)worst).text);
    if (failed)
        append_item(text, "; ", "%s", count_with_noun(failed, "failed sync").text);
    if (later)
        append_item(text, "; ", "getting later: from %s to %s after the partition ends",
                    show_minutes(MAX(rise.early, 0)).text, show_minutes(MAX(rise.late, 0)).text);
    if (later && latest && latest->has_deadline && latest->late <= 0)
        append_item(text, ", ", "with %s left before the deadline", show_minutes((double)-latest->late).text);
    *score = late_days + failed + (later ? 0.5 : 0);
    return json_pack("{si si sI sb ss}", "late_days", late_days, "failed", failed, "worst_late_seconds",
                     (json_int_t)worst, "getting_later", later, "text", text->str);
}

json_t *analyse_volumes(const Trend *trend, const TableTrend *table, double *score)
{
    g_autoptr(json_t) days = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < trend->length; i++) {
        const TrendDay *day = &table->days[i];
        if (day->unusual_rows == day->usual_rows)
            continue;
        json_array_append_new(days,
                              json_pack("{ss sI sI}", "day", trend_day(trend, i).text, "rows",
                                        (json_int_t)day->unusual_rows, "usual_rows", (json_int_t)day->usual_rows));
        if (json_array_size(days) <= DAYS_NAMED)
            append_item(text, "; ", "%s on %s, where about %s are usual", show_rows(day->unusual_rows).text,
                        trend_day(trend, i).text, show_count(day->usual_rows).text);
        *score = MAX(*score, fabs(log((double)(day->unusual_rows + 1) / (double)(day->usual_rows + 1))));
    }
    if (json_array_size(days) > DAYS_NAMED)
        append_item(text, "; ", "and %s",
                    count_with_noun((int64_t)json_array_size(days) - DAYS_NAMED, "more day").text);
    return text->len ? json_pack("{sO ss}", "days", days, "text", text->str) : NULL;
}

static bool was_due(const Trend *trend, const TableConfig *table, guint index)
{
    Partition day = partition_add(trend->first, index);
    return timetable_includes(table, day) &&
           MAX(timetable_deadline(table, day), timetable_check_time(table, day)) <= clock_now();
}

/* The days before a new table's first check are no gap. */
json_t *analyse_unchecked(const Trend *trend, const TableTrend *table, double *score)
{
    bool checked = false;
    bool tried = false;
    int due = 0;
    int gaps = 0;
    guint first = 0;
    guint last = 0;
    for (guint i = 0; table->config && i < trend->length; i++) {
        checked |= table->days[i].verdicts > 0;
        tried |= table->days[i].worst != GRADE_UNCHECKED;
        if (i >= trend->whole_days || table->days[i].verdicts || !was_due(trend, table->config, i))
            continue;
        due++;
        if (tried || table->checked_before) {
            first = gaps++ ? first : i;
            last = i;
        }
    }
    if (checked ? gaps == 0 : due == 0)
        return NULL;
    *score = checked ? gaps : trend->length + 1.0;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!checked)
        g_string_assign(text,
                        tried ? "no verdict at all: every check failed or lacked its sync" : "not checked at all");
    else if (gaps == 1)
        g_string_printf(text, "no verdict on %s", trend_day(trend, first).text);
    else
        g_string_printf(text, "no verdict on %d days from %s to %s", gaps, trend_day(trend, first).text,
                        trend_day(trend, last).text);
    return json_pack("{sb si ss}", "at_all", !checked, "days", checked ? gaps : due, "text", text->str);
}
