#include "service/history/check_summaries.h"

#include "service/history/record_reader.h"

#define SELECT_SUMMARY                                                                                                 \
    "SELECT c.id, c.run_id, c.table_id, c.partition_id, c.level, c.method, c.owner, c.sync_id, c.kind, c.status,"      \
    " c.severity, " ROW_COUNT_COLUMNS ", c.started_at, c.seconds,"

#define LISTING                                                                                                        \
    SELECT_SUMMARY                                                                                                     \
    " (SELECT COUNT(*) FROM rule_results r WHERE r.check_id = c.id AND r.status = 'broken'),"                          \
    " c.waiver_count,"                                                                                                 \
    " (SELECT code FROM causes WHERE check_id = c.id AND ordinal = 0),"                                                \
    " (SELECT 'accepted by ' || accepted_by || ': ' || reason FROM acceptances a WHERE a.table_id = c.table_id"        \
    "  AND a.partition_id = c.partition_id AND a.check_id = c.id ORDER BY a.id DESC LIMIT 1)"                          \
    " FROM checks c WHERE partition_id >= ? AND partition_id <= ?"

static void read_summary(RecordReader *reader, void *record)
{
    ListedCheck *check = record;
    check->id = row_next_int(reader);
    check->run_id = row_next_text(reader);
    check->table = row_next_text(reader);
    check->partition = row_next_text(reader);
    check->level = LEVEL_L1;
    level_parse(row_next_text(reader), &check->level);
    check->method = row_next_text(reader);
    check->owner = row_next_text(reader);
    check->sync_id = row_next_text(reader);
    check->kind = check_kind_from_name(row_next_text(reader));
    check->status = row_next_status(reader);
    check->severity = row_next_severity(reader);
    check->rows = row_next_counts(reader);
    check->started_at = row_next_time(reader);
    check->seconds = row_next_real(reader);
    check->broken_rules = row_next_int(reader);
    check->waivers = row_next_int(reader);
    check->cause = row_next_text(reader);
    check->acceptance = row_next_text(reader);
}

static GArray *query_summaries(Store *store, const char *sql, const Arg *args, GStringChunk *strings, GError **error)
{
    const RecordQuery query = {.sql = sql, .record_size = sizeof(ListedCheck), .read = read_summary};
    return records_query(store, &query, args, strings, error);
}

/* By id and not by time, which a wrong clock may have set. */
GArray *check_summaries_list(Store *store, const CheckFilter *filter, GStringChunk *strings, GError **error)
{
    char first[PARTITION_LABEL_SIZE] = "0000";
    char last[PARTITION_LABEL_SIZE] = "9999";
    if (filter->range)
        dates_label_bounds(*filter->range, first, last);
    if (!filter->table)
        return query_summaries(store, LISTING " ORDER BY id DESC LIMIT ?",
                               ARGS(arg_text(first), arg_text(last), arg_int(filter->limit)), strings, error);
    return query_summaries(store, LISTING " AND table_id = ? ORDER BY id DESC LIMIT ?",
                           ARGS(arg_text(first), arg_text(last), arg_text(filter->table), arg_int(filter->limit)),
                           strings, error);
}

bool check_summaries_newest(Store *store, GStringChunk *strings, NewestChecks *newest, GError **error)
{
    static const RecordQuery query = {
        .sql = SELECT_SUMMARY " 0, 0, NULL, NULL FROM watched_tables w"
                              " JOIN partitions p ON p.table_id = w.table_id AND p.partition_id = w.newest_partition"
                              " JOIN checks c ON c.id = p.check_id ORDER BY w.table_id",
        .record_size = sizeof(ListedCheck),
        .read = read_summary,
    };
    static const Arg no_values[] = {{.kind = ARG_END}};
    g_autoptr(GArray) statements = statements_new();
    statements_add(statements, query.sql, no_values);
    statements_add(statements, rule_query_newest.sql, no_values);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return false;
    *newest = (NewestChecks){.checks = records_read(&query, answers->pdata[0], strings),
                             .rules = records_read(&rule_query_newest, answers->pdata[1], strings)};
    return true;
}

void newest_checks_clear(NewestChecks *newest)
{
    g_clear_pointer(&newest->checks, g_array_unref);
    g_clear_pointer(&newest->rules, g_array_unref);
}

bool check_summaries_has_table(Store *store, const char *table, bool *found, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT 1 FROM checks WHERE table_id = ? LIMIT 1", ARGS(arg_text(table)), error);
    *found = rows && rows->count > 0;
    return rows != NULL;
}

bool run_summary_find(Store *store, const char *id, GStringChunk *strings, RunSummary *run, GError **error)
{
    static const char named[] = "SELECT id, command, host, version, started_at, finished_at FROM runs WHERE id = ?";
    static const char last[] = "SELECT id, command, host, version, started_at, finished_at FROM runs"
                               " WHERE id = (SELECT run_id FROM checks ORDER BY id DESC LIMIT 1)";
    g_autoptr(Rows) rows = store_query(store, id ? named : last, id ? ARGS(arg_text(id)) : NULL, error);
    *run = (RunSummary){0};
    if (rows && rows->count > 0)
        *run = (RunSummary){.id = g_string_chunk_insert(strings, rows_text(rows, 0, 0)),
                            .command = g_string_chunk_insert(strings, rows_text(rows, 0, 1)),
                            .host = g_string_chunk_insert(strings, rows_text(rows, 0, 2)),
                            .version = g_string_chunk_insert(strings, rows_text(rows, 0, 3)),
                            .started_at = rows_time(rows, 0, 4),
                            .finished_at = rows_time(rows, 0, 5)};
    return rows != NULL;
}
