#include "service/history/earlier_verdicts.h"

#include "service/history/results.h"

#define VERDICTS " FROM partitions p JOIN checks c ON c.id = p.verdict_id WHERE p.table_id = ?"

/* Takes a table and a partition. It is spelled as the index partitions_by_status is. */
#define EARLIER_WITH(status)                                                                                           \
    "SELECT partition_id FROM partitions WHERE verdict_id IS NOT NULL AND verdict_status || ' ' || table_id = "        \
    "'" status " ' || ? AND partition_id < ?"
#define LAST_MATCH EARLIER_WITH("match") " ORDER BY partition_id DESC LIMIT 1"

bool verdicts_differing_since(Store *store, const char *table, const char *partition, char **first, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store,
        EARLIER_WITH("differ") " AND partition_id > COALESCE((" LAST_MATCH "), '') ORDER BY partition_id LIMIT 1",
        ARGS(arg_text(table), arg_text(partition), arg_text(table), arg_text(partition)), error);
    if (!rows)
        return false;
    *first = g_strdup(rows->count > 0 ? rows_text(rows, 0, 0) : partition);
    return true;
}

bool verdicts_differ_on_all(Store *store, const char *table, const GPtrArray *days, bool *differ, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (guint i = 0; i < days->len; i++) {
        g_autofree char *last_hour = g_strconcat(days->pdata[i], "T23", NULL);
        statements_add(statements,
                       "SELECT 1" VERDICTS " AND p.partition_id BETWEEN ? AND ? AND c.status = 'differ' LIMIT 1",
                       ARGS(arg_text(table), arg_text(days->pdata[i]), arg_text(last_hour)));
    }
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    *differ = answers != NULL;
    for (guint i = 0; *differ && i < answers->len; i++)
        *differ = ((const Rows *)answers->pdata[i])->count > 0;
    return answers != NULL;
}

/* A statement for each day: given a list of them and stale statistics, PostgreSQL reads all the table's partitions. */
bool verdicts_sizes(Store *store, const char *table, SizeHistory *history, int64_t *usual_rows, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (int back = 0; back <= SIZE_DAYS_BACK; back++) {
        char label[PARTITION_LABEL_SIZE];
        statements_add(statements,
                       "SELECT COALESCE(c.source_rows, c.target_rows) / c.sampled, c.sampled, c.usual_rows" VERDICTS
                       " AND p.partition_id = ? AND c.target_rows IS NOT NULL AND c.sampled > 0",
                       ARGS(arg_text(table), arg_text(partition_label(days_before(history->partition, back), label))));
    }
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return false;
    const Rows *own = answers->pdata[0];
    *usual_rows = own->count > 0 ? rows_count(own, 0, 2) : COUNT_UNKNOWN;
    for (int back = 1; back <= SIZE_DAYS_BACK; back++) {
        const Rows *rows = answers->pdata[back];
        if (rows->count > 0)
            history->days[back] = (DaySize){.rows = rows_real(rows, 0, 0), .sampled = rows_real(rows, 0, 1)};
    }
    return true;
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
