#include "service/reports/trend/load_lookback.h"

#include "common/names.h"
#include "service/history/trend_queries.h"

/* A recorded `differs_since` may be out of date, so it is used only after this many verdicts have been read. */
enum { STREAK_STEPS = 28 };

/* Follows a run of differences back from the window's first verdict. */
static bool extend_streak(Trend *trend, Store *store, TableTrend *table, GError **error)
{
    g_autoptr(GArray) verdicts =
        trend_query_earlier_verdicts(store, table->id, table->streak_start, STREAK_STEPS, trend->strings, error);
    for (guint i = 0; verdicts && i < verdicts->len; i++) {
        const EarlierVerdict *verdict = &g_array_index(verdicts, EarlierVerdict, i);
        if (!verdict->differs)
            break;
        bool oldest = i + 1 == verdicts->len;
        table->differs_since = oldest && verdict->differs_since ? verdict->differs_since : verdict->partition;
    }
    return verdicts != NULL;
}

/* The columns that the last check left uncovered, that the first did not know, and that no setting ignores. */
static json_t *find_new_columns(const TableConfig *table, const LookbackTotals *totals)
{
    if (table->spec.rules_only || totals->uncovered == totals->old_uncovered)
        return NULL;
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    results_parse_names(totals->old_covered, known);
    results_parse_names(totals->old_uncovered, known);
    results_parse_names(totals->ignored, known);
    g_autoptr(GPtrArray) uncovered = g_ptr_array_new_with_free_func(g_free);
    results_parse_names(totals->uncovered, uncovered);
    json_t *columns = json_array();
    for (guint i = 0; i < uncovered->len; i++) {
        const char *name = uncovered->pdata[i];
        if (!g_ptr_array_find_with_equal_func(known, name, g_str_equal, NULL) &&
            !name_matches_any(table->spec.ignore_columns, name))
            json_array_append_new(columns, json_string(name));
    }
    return columns;
}

static bool load_totals(Trend *trend, Store *store, GError **error)
{
    DayLabel first = trend_day(trend, MIN((int64_t)trend->length - LOOKBACK_DAYS, 0));
    DayLabel last = trend_day(trend, trend->length - 1);
    g_autoptr(GArray) all = trend_query_totals(store, first.text, last.text, trend->strings, error);
    for (guint i = 0; all && i < all->len; i++) {
        const LookbackTotals *totals = &g_array_index(all, LookbackTotals, i);
        TableTrend *table = g_hash_table_lookup(trend->by_id, totals->table);
        if (!table || !table->config)
            continue;
        table->checked_before = strcmp(totals->first_day, trend_day(trend, 0).text) < 0;
        table->lookback_days = totals->matching_days;
        table->lookback_problems = totals->problems;
        table->lookback_seconds = totals->seconds;
        table->new_columns = find_new_columns(table->config, totals);
        if (json_array_size(table->new_columns) == 0)
            continue;
        table->columns_since = trend_query_last_day_of_old_columns(store, totals, last.text, trend->strings, error);
        if (!table->columns_since)
            return false;
    }
    return all != NULL;
}

bool load_lookback(Trend *trend, Store *store, GError **error)
{
    for (guint i = 0; i < trend->tables->len; i++) {
        TableTrend *table = trend->tables->pdata[i];
        if (table->streak_start && !extend_streak(trend, store, table, error))
            return false;
    }
    return load_totals(trend, store, error);
}
