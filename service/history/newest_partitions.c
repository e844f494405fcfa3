#include "service/history/newest_partitions.h"

#include "service/history/record_reader.h"

static void read_newest(RecordReader *reader, void *record)
{
    NewestPartition *newest = record;
    newest->table = row_next_text(reader);
    newest->partition = row_next_text(reader);
    newest->verdict_id = row_next_int(reader);
    newest->rows = row_next_counts(reader);
    newest->attempt_id = row_next_int(reader);
    newest->error = row_next_text(reader);
    newest->acceptance_id = row_next_int(reader);
    newest->accepted_by = row_next_text(reader);
    newest->accepted_reason = row_next_text(reader);
}

GArray *newest_partitions_list(Store *store, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT w.table_id, w.newest_partition, v.id, " ROW_COUNT_COLUMNS ","
               " p.check_id, (SELECT c.error FROM checks c WHERE c.id = p.check_id), a.id, a.accepted_by, a.reason"
               " FROM watched_tables w"
               " JOIN partitions p ON p.table_id = w.table_id AND p.partition_id = w.newest_partition"
               " LEFT JOIN checks v ON v.id = p.verdict_id LEFT JOIN acceptances a ON a.id = p.acceptance_id",
        .record_size = sizeof(NewestPartition),
        .read = read_newest,
    };
    return records_query(store, &query, NULL, strings, error);
}
