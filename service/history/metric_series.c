#include "service/history/metric_series.h"

static void read_metric(RecordReader *reader, void *record)
{
    PartitionMetric *metric = record;
    metric->partition = row_next_text(reader);
    metric->name = row_next_text(reader);
    metric->value[SOURCE] = row_next_text(reader);
    metric->value[TARGET] = row_next_text(reader);
    metric->sampled = row_next_real(reader) < 1;
}

GArray *metric_series_read(Store *store, const char *table, DateRange range, bool row_values, GStringChunk *strings,
                           GError **error)
{
    static const RecordQuery query = {
        .sql =
            "WITH found AS (SELECT p.partition_id, m.ordinal, m.name, m.target_value, c.sampled,"
            "  CASE WHEN c.method = 'rules' THEN NULL ELSE m.source_value END AS source_value"
            "  FROM partitions p JOIN checks c ON c.id = p.verdict_id JOIN metrics m ON m.check_id = p.verdict_id"
            "  WHERE p.table_id = ? AND p.partition_id BETWEEN ? AND ? AND m.group_key IS NULL"
            "  AND m.holds_row_value <= ?)"
            " SELECT partition_id, name, source_value, target_value, sampled FROM found WHERE name NOT LIKE 'nulls:%'"
            " OR name IN (SELECT name FROM found WHERE source_value <> '0' OR target_value <> '0')"
            " ORDER BY partition_id, ordinal",
        .record_size = sizeof(PartitionMetric),
        .read = read_metric,
    };
    char first[PARTITION_LABEL_SIZE];
    char last[PARTITION_LABEL_SIZE];
    dates_label_bounds(range, first, last);
    return records_query(store, &query, ARGS(arg_text(table), arg_text(first), arg_text(last), arg_int(row_values)),
                         strings, error);
}
