#include "service/history/earlier_metrics.h"

/* Takes a table and a partition. With a plain MAX(id), PostgreSQL may walk all checks backwards by their id. */
#define LAST_COMPARISON(condition)                                                                                     \
    "(SELECT MAX(id + 0) FROM checks WHERE table_id = ? AND partition_id = ? AND kind = 'check' AND lower_bounds = 0"  \
    " AND status IN ('match', 'differ') AND method IN ('stream', 'pushdown', 'mixed')" condition ")"

#define METRICS_OF_CHECK " FROM checks c JOIN metrics m ON m.check_id = c.id WHERE m.group_key IS NULL AND c.id = "

static void ask_for_day(GArray *statements, const char *sql, const char *table, Partition partition, int back)
{
    char label[PARTITION_LABEL_SIZE];
    statements_add(statements, sql,
                   ARGS(arg_text(table), arg_text(partition_label(days_before(partition, back), label))));
}

static void take_nulls(const Rows *rows, int back, GHashTable *columns)
{
    for (size_t row = 0; row < rows->count; row++) {
        NullHistory *history = g_hash_table_lookup(columns, rows_text(rows, row, 0));
        if (history)
            history->days[back] = (DayNulls){
                .nulls = rows_int(rows, row, 1), .rows = rows_int(rows, row, 2), .sampled = rows_real(rows, row, 3)};
    }
}

bool earlier_nulls_read(Store *store, const char *table, Partition partition, GHashTable *columns, GError **error)
{
    static const char sql[] =
        "SELECT m.name, m.target_value, c.target_rows, c.sampled" METRICS_OF_CHECK LAST_COMPARISON(
            "") " AND m.name LIKE 'nulls:%' AND m.target_value IS NOT NULL AND c.sampled > 0";
    g_autoptr(GArray) statements = statements_new();
    for (int back = 1; back <= NULLS_DAYS_BACK; back++)
        if (null_history_needs(back))
            ask_for_day(statements, sql, table, partition, back);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return false;
    guint answer = 0;
    for (int back = 1; back <= NULLS_DAYS_BACK; back++)
        if (null_history_needs(back))
            take_nulls(answers->pdata[answer++], back, columns);
    return true;
}

static DayDigest digest_from(const Rows *rows, GStringChunk *texts)
{
    DayDigest day = {0};
    for (size_t row = 0; row < rows->count; row++) {
        const char **field = g_str_equal(rows_text(rows, row, 0), "digest") ? &day.digest : &day.layout;
        *field = g_string_chunk_insert(texts, rows_text(rows, row, 1));
        day.read_at = rows_time(rows, row, 2);
    }
    return day;
}

bool earlier_digests_read(Store *store, const char *table, int first, int last, DigestHistory *history,
                          GStringChunk *texts, GError **error)
{
    static const char sql[] =
        "SELECT m.name, m.target_value, COALESCE(c.as_of, c.started_at)" METRICS_OF_CHECK LAST_COMPARISON(
            " AND sampled >= 1") " AND m.name IN ('digest', 'digest_layout')"
                                 " AND m.target_value IS NOT NULL";
    g_autoptr(GArray) statements = statements_new();
    for (int back = first; back <= last; back++)
        ask_for_day(statements, sql, table, history->partition, back);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    for (int back = first; answers && back <= last; back++)
        history->days[back] = digest_from(answers->pdata[back - first], texts);
    return answers != NULL;
}

bool last_comparison_find(Store *store, const char *table, const char *partition, LastComparison *found, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT c.id, c.sync_id, p.sync_id FROM checks c JOIN partitions p"
                    " ON p.table_id = c.table_id AND p.partition_id = c.partition_id WHERE c.id = " LAST_COMPARISON(""),
                    ARGS(arg_text(table), arg_text(partition)), error);
    *found = (LastComparison){0};
    if (rows && rows->count > 0)
        *found = (LastComparison){.check_id = rows_int(rows, 0, 0),
                                  .of_latest_sync = g_strcmp0(rows_text(rows, 0, 1), rows_text(rows, 0, 2)) == 0};
    return rows != NULL;
}
