#include "service/reports/trend/load.h"

#include "common/names.h"

/* Verdicts may have changed since a check noted `differs_since`, so that is trusted only beyond this many. */
enum { STREAK_STEPS = 28 };

static bool extend_streak(Trend *trend, Store *store, TableTrend *table, GError **error)
{
    enum { PARTITION, STATUS, SINCE };
    g_autoptr(Rows) rows = store_query(
        store,
        "SELECT p.partition_id, c.status, c.differs_since FROM partitions p JOIN checks c ON c.id = p.check_id"
        " WHERE p.table_id = ? AND p.partition_id < ? AND c.status IN ('match', 'differ')"
        " ORDER BY p.partition_id DESC LIMIT ?",
        ARGS(arg_text(table->id), arg_text(table->streak_start), arg_int(STREAK_STEPS)), error);
    for (size_t i = 0; rows && i < rows->count && strcmp(rows_text(rows, i, STATUS), "differ") == 0; i++) {
        bool oldest = i + 1 == rows->count && rows_text(rows, i, SINCE);
        table->differs_since = trend_intern(trend, rows_text(rows, i, oldest ? SINCE : PARTITION));
    }
    return rows != NULL;
}

// clang-format off
enum { TABLE, FIRST_DAY, DAYS, FAULTS, SECONDS, OLD_DAY, OLD_COVERED, OLD_UNCOVERED, UNCOVERED, IGNORED };

/* Only a whole check at the table's own level shows which columns that level covers. */
#define SHOWS_COLUMNS "CASE WHEN level >= configured_level AND method <> 'signal' AND status IN ('match', 'differ')" \
    " AND (covered_columns <> '[]' OR uncovered_columns <> '[]') THEN id END"

static const char record_sql[] =
    "SELECT t.table_id, t.first_day, t.days, t.faults, t.seconds, a.day, a.covered_columns, a.uncovered_columns,"
    " b.uncovered_columns, b.ignored_columns FROM (SELECT table_id, MIN(day) AS first_day,"
    "  COUNT(DISTINCT CASE WHEN status = 'match' THEN day END) AS days,"
    "  COUNT(CASE WHEN status <> 'match' OR severity <> 'none' THEN 1 END) AS faults, SUM(seconds) AS seconds,"
    "  MIN(" SHOWS_COLUMNS ") AS first_id, MAX(" SHOWS_COLUMNS ") AS last_id"
    "  FROM checks WHERE day BETWEEN ? AND ? AND kind <> 'schema' GROUP BY table_id) AS t"
    " LEFT JOIN checks a ON a.id = t.first_id LEFT JOIN checks b ON b.id = t.last_id";
// clang-format on

static void add_names(json_t *set, const char *list)
{
    g_autoptr(json_t) names = json_loads(list ? list : "[]", 0, NULL);
    for (size_t i = 0; i < json_array_size(names); i++)
        json_object_set_new(set, json_string_value(json_array_get(names, i)), json_true());
}

static void find_new_columns(Trend *trend, TableTrend *table, const Rows *rows, size_t row)
{
    if (g_strcmp0(rows_text(rows, row, UNCOVERED), rows_text(rows, row, OLD_UNCOVERED)) == 0)
        return;
    g_autoptr(json_t) known = json_object();
    add_names(known, rows_text(rows, row, OLD_COVERED));
    add_names(known, rows_text(rows, row, OLD_UNCOVERED));
    add_names(known, rows_text(rows, row, IGNORED));
    g_autoptr(json_t) uncovered = json_loads(rows_text(rows, row, UNCOVERED), 0, NULL);
    table->new_columns = json_array();
    table->columns_since = trend_intern(trend, rows_text(rows, row, OLD_DAY));
    for (size_t i = 0; i < json_array_size(uncovered); i++) {
        const char *name = json_string_value(json_array_get(uncovered, i));
        if (name && !json_object_get(known, name) && !name_matches_any(table->config->spec.ignore_columns, name))
            json_array_append(table->new_columns, json_array_get(uncovered, i));
    }
}

/* Narrows down when they came, to the last day whose check had the old columns. */
static bool date_new_columns(Trend *trend, Store *store, TableTrend *table, const char *old_list, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT MAX(day) FROM checks WHERE table_id = ? AND partition_id >= ? AND uncovered_columns = ? "
                    "AND " SHOWS_COLUMNS " IS NOT NULL",
                    ARGS(arg_text(table->id), arg_text(table->columns_since), arg_text(old_list)), error);
    if (rows && rows_text(rows, 0, 0))
        table->columns_since = trend_intern(trend, rows_text(rows, 0, 0));
    return rows != NULL;
}

static bool load_lookback_totals(Trend *trend, Store *store, GError **error)
{
    DayLabel first = trend_day(trend, MIN((int64_t)trend->length - LOOKBACK_DAYS, 0));
    DayLabel last = trend_day(trend, trend->length - 1);
    g_autoptr(Rows) rows = store_query(store, record_sql, ARGS(arg_text(first.text), arg_text(last.text)), error);
    for (size_t i = 0; rows && i < rows->count; i++) {
        TableTrend *table = g_hash_table_lookup(trend->by_id, rows_text(rows, i, TABLE));
        if (!table || !table->config)
            continue;
        table->checked_before = strcmp(rows_text(rows, i, FIRST_DAY), trend_day(trend, 0).text) < 0;
        table->lookback_days = rows_int(rows, i, DAYS);
        table->lookback_problems = rows_int(rows, i, FAULTS);
        table->lookback_seconds = rows_real(rows, i, SECONDS);
        find_new_columns(trend, table, rows, i);
        if (json_array_size(table->new_columns) > 0 &&
            !date_new_columns(trend, store, table, rows_text(rows, i, OLD_UNCOVERED), error))
            return false;
    }
    return rows != NULL;
}

bool load_lookback(Trend *trend, Store *store, GError **error)
{
    for (guint i = 0; i < trend->tables->len; i++) {
        TableTrend *table = trend->tables->pdata[i];
        if (table->streak_start && !extend_streak(trend, store, table, error))
            return false;
    }
    return load_lookback_totals(trend, store, error);
}
