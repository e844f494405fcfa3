#include "service/history/rule_queries.h"

#include "service/history/rule_records.h"

#define SELECT_RULE                                                                                                    \
    "SELECT c.table_id, c.owner, c.partition_id, r.name, r.kind, r.status, r.origin, r.failing_rows,"                  \
    " r.target_rows, (SELECT 1 FROM partitions v WHERE v.verdict_id = c.id)"

static void read_rule(RecordReader *reader, void *record)
{
    ListedRule *rule = record;
    rule->table = row_next_text(reader);
    rule->owner = row_next_text(reader);
    rule->partition = row_next_text(reader);
    rule->name = row_next_text(reader);
    rule->kind = row_next_rule_kind(reader);
    rule->status = row_next_rule_status(reader);
    rule->origin = rule_origin_parse(row_next_text(reader));
    rule->failing = row_next_count(reader);
    rule->rows = row_next_count(reader);
    rule->stands = row_next_int(reader);
}

const RecordQuery rule_query_newest = {
    .sql = SELECT_RULE " FROM watched_tables w"
                       " JOIN partitions p ON p.table_id = w.table_id AND p.partition_id = w.newest_partition"
                       " JOIN checks c ON c.id = p.check_id JOIN rule_results r ON r.check_id = c.id"
                       " ORDER BY w.table_id, r.ordinal",
    .record_size = sizeof(ListedRule),
    .read = read_rule,
};

GArray *rule_query_courses(Store *store, const char *first_day, const char *last_day, GStringChunk *strings,
                           GError **error)
{
    static const RecordQuery query = {
        .sql = SELECT_RULE
        " FROM (SELECT DISTINCT c.table_id, r.name FROM checks c JOIN rule_results r ON r.check_id = c.id"
        "  WHERE c.day BETWEEN ? AND ? AND c.severity_before_rules IS NOT NULL AND r.status = 'broken') AS broken"
        " JOIN checks c ON c.table_id = broken.table_id AND c.partition_id BETWEEN ? AND ? || 'T23'"
        " JOIN rule_results r ON r.check_id = c.id AND r.name = broken.name"
        " WHERE r.status <> 'waiting' ORDER BY c.table_id, r.name, c.partition_id, c.id",
        .record_size = sizeof(ListedRule),
        .read = read_rule,
    };
    return records_query(store, &query,
                         ARGS(arg_text(first_day), arg_text(last_day), arg_text(first_day), arg_text(last_day)),
                         strings, error);
}
