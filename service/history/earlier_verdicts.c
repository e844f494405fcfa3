#include "service/history/earlier_verdicts.h"

#include "service/history/results.h"

#define VERDICTS " FROM partitions p JOIN checks c ON c.id = p.verdict_id WHERE p.table_id = ?"

bool verdicts_differing_since(Store *store, const char *table, const char *partition, char **first, GError **error)
{
    g_autoptr(Rows) good = store_query(store,
                                       "SELECT p.partition_id" VERDICTS " AND p.partition_id < ? AND c.status = 'match'"
                                       " ORDER BY p.partition_id DESC LIMIT 1",
                                       ARGS(arg_text(table), arg_text(partition)), error);
    if (!good)
        return false;
    g_autoptr(Rows) bad = store_query(
        store,
        "SELECT p.partition_id" VERDICTS " AND p.partition_id > ? AND p.partition_id < ? AND c.status = 'differ'"
        " ORDER BY p.partition_id LIMIT 1",
        ARGS(arg_text(table), arg_text(good->count ? rows_text(good, 0, 0) : ""), arg_text(partition)), error);
    if (!bad)
        return false;
    *first = g_strdup(bad->count ? rows_text(bad, 0, 0) : partition);
    return true;
}

bool verdicts_differ_on(Store *store, const char *table, const char *day, bool *differs, GError **error)
{
    g_autofree char *last_hour = g_strconcat(day, "T23", NULL);
    g_autoptr(Rows) rows =
        store_query(store, "SELECT 1" VERDICTS " AND p.partition_id BETWEEN ? AND ? AND c.status = 'differ' LIMIT 1",
                    ARGS(arg_text(table), arg_text(day), arg_text(last_hour)), error);
    *differs = rows && rows->count > 0;
    return rows != NULL;
}

bool verdicts_add_size(Store *store, const char *table, const char *partition, GArray *sizes, GError **error)
{
    g_autoptr(Rows) rows = store_query(store,
                                       "SELECT COALESCE(c.source_rows, c.target_rows) / c.sampled" VERDICTS
                                       " AND p.partition_id = ? AND c.target_rows IS NOT NULL AND c.sampled > 0",
                                       ARGS(arg_text(table), arg_text(partition)), error);
    if (rows && rows->count) {
        const double size = rows_real(rows, 0, 0);
        g_array_append_val(sizes, size);
    }
    return rows != NULL;
}

bool verdicts_add_columns(Store *store, const char *table, const char *last, GPtrArray *names, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT c.covered_columns, c.uncovered_columns" VERDICTS " AND p.partition_id <= ?"
                    " AND (c.covered_columns <> '[]' OR c.uncovered_columns <> '[]')"
                    " ORDER BY p.partition_id DESC LIMIT 1",
                    ARGS(arg_text(table), arg_text(last)), error);
    if (rows && rows->count) {
        results_parse_names(rows_text(rows, 0, 0), names);
        results_parse_names(rows_text(rows, 0, 1), names);
    }
    return rows != NULL;
}
