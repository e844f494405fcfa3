#include "service/history/partition_records.h"

#include "service/history/record_reader.h"

/* A check that saw too little to count has no flag, only a note. 004_verdicts.sql finds it by the same words. */
static const char checks_sql[] =
    "SELECT c.id, c.kind, c.status, c.severity, c.level, c.method, c.source_rows, c.target_rows, c.waiver_count,"
    " COALESCE(c.error, (SELECT message FROM remarks WHERE check_id = c.id AND kind = 'finding' AND ordinal = 0)),"
    " (SELECT MIN(message) FROM remarks WHERE check_id = c.id AND kind = 'note'"
    "  AND message LIKE 'this check saw less than %'),"
    " c.started_at AS started, c.id AS recorded FROM checks c WHERE c.table_id = ? AND c.partition_id = ?"
    " UNION ALL SELECT 0, 'check', status, severity, level, NULL, source_rows, target_rows, 0, finding,"
    " reason, started_at, id FROM discarded_checks WHERE table_id = ? AND partition_id = ?"
    " ORDER BY started DESC, recorded DESC LIMIT ? OFFSET ?";

static void read_check(RecordReader *reader, void *record)
{
    PartitionCheck *check = record;
    check->id = row_next_int(reader);
    check->kind = check_kind_from_name(row_next_text(reader));
    check->status = row_next_status(reader);
    check->severity = row_next_severity(reader);
    check->level = LEVEL_L1;
    level_parse(row_next_text(reader), &check->level);
    check->method = row_next_text(reader);
    for (Side side = SOURCE; side < SIDES; side++)
        check->rows[side] = row_next_count(reader);
    check->waived = row_next_int(reader) > 0;
    check->finding = row_next_text(reader);
    check->set_aside = row_next_text(reader);
    check->started_at = row_next_time(reader);
}

GArray *partition_records_checks(Store *store, const char *table, const char *partition, int64_t offset, int64_t limit,
                                 GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {.sql = checks_sql, .record_size = sizeof(PartitionCheck), .read = read_check};
    return records_query(store, &query,
                         ARGS(arg_text(table), arg_text(partition), arg_text(table), arg_text(partition),
                              arg_int(limit), arg_int(offset)),
                         strings, error);
}

static void read_sync(RecordReader *reader, void *record)
{
    PartitionSync *sync = record;
    sync->sync_id = row_next_text(reader);
    sync->status = row_next_text(reader);
    sync->rows = row_next_count(reader);
    sync->as_of = row_next_time(reader);
    sync->signalled_at = row_next_time(reader);
    sync->late = row_next_int(reader) * G_TIME_SPAN_SECOND;
}

GArray *partition_records_syncs(Store *store, const char *table, const char *partition, int64_t limit,
                                GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT sync_id, status, row_count, as_of, signalled_at, late_seconds FROM syncs"
               " WHERE table_id = ? AND partition_id = ? ORDER BY signalled_at DESC LIMIT ?",
        .record_size = sizeof(PartitionSync),
        .read = read_sync,
    };
    return records_query(store, &query, ARGS(arg_text(table), arg_text(partition), arg_int(limit)), strings, error);
}

bool partition_records_have_hours(Store *store, const char *table, Partition day, bool *found, GError **error)
{
    char first[PARTITION_LABEL_SIZE];
    char last[PARTITION_LABEL_SIZE];
    dates_label_bounds((DateRange){.first = day, .last = day}, first, last);
    g_autoptr(Rows) rows = store_query(
        store, "SELECT 1 FROM partitions WHERE table_id = ? AND partition_id > ? AND partition_id <= ? LIMIT 1",
        ARGS(arg_text(table), arg_text(first), arg_text(last)), error);
    *found = rows && rows->count > 0;
    return rows != NULL;
}
