#include "service/history/trend_queries.h"

#include "service/history/record_reader.h"

#include <math.h>

/* An error after a verdict does not hide it. */
#define VERDICTS " partitions p JOIN checks c ON c.id = COALESCE(p.verdict_id, p.check_id)"

static void read_check(RecordReader *reader, void *record)
{
    DayCheck *check = record;
    check->id = row_next_int(reader);
    check->table = row_next_text(reader);
    check->partition = row_next_text(reader);
    check->kind = check_kind_from_name(row_next_text(reader));
    check->status = row_next_status(reader);
    check->severity = row_next_severity(reader);
    check->is_latest = row_next_int(reader);
    check->still_differs = row_next_int(reader);
    check->shallow = row_next_int(reader);
    check->waived = row_next_int(reader);
    check->rules_only = row_next_int(reader);
    check->breaks_rules = row_next_int(reader);
    check->level = row_next_text(reader);
    check->level_reason = row_next_text(reader);
    check->owner = row_next_text(reader);
    check->sampled = row_next_real(reader);
    check->usual_rows = row_next_count(reader);
    check->rows = row_next_counts(reader);
}

GArray *trend_query_checks(Store *store, const char *day, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT c.id, c.table_id, c.partition_id, c.kind, c.status, c.severity,"
               " (SELECT 1 FROM partitions p WHERE p.check_id = c.id),"
               " CASE WHEN c.status = 'differ' THEN (SELECT 1 FROM partitions p WHERE p.verdict_id = c.id) END,"
               " (SELECT p.shallow FROM partitions p WHERE p.verdict_id = c.id),"
               " CASE WHEN c.waiver_count > 0 THEN 1 END,"
               " CASE WHEN c.method = 'rules' THEN 1 END, CASE WHEN c.severity_before_rules IS NOT NULL THEN 1 END,"
               " COALESCE(c.configured_level, c.level), c.level_reason, c.owner, c.sampled, c.usual_rows,"
               " " ROW_COUNT_COLUMNS " FROM checks c"
               " WHERE c.day = ? AND c.kind <> 'schema' ORDER BY c.table_id, c.partition_id, c.id",
        .record_size = sizeof(DayCheck),
        .read = read_check,
    };
    return records_query(store, &query, ARGS(arg_text(day)), strings, error);
}

bool trend_query_has_checks(Store *store, const char *day, bool *any, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT 1 FROM checks WHERE day = ? AND kind <> 'schema' LIMIT 1",
                                       ARGS(arg_text(day)), error);
    *any = rows && rows->count > 0;
    return rows != NULL;
}

static void read_sum(RecordReader *reader, void *record)
{
    DifferingSum *sum = record;
    sum->check_id = row_next_int(reader);
    sum->name = row_next_text(reader);
    const double source = row_next_real(reader);
    const double target = row_next_real(reader);
    const char *graded = row_next_text(reader);
    sum->gap_unknown = row_next_int(reader) && !graded;
    const double gap = graded ? g_ascii_strtod(graded, NULL) : fabs(source - target);
    sum->gap = isfinite(gap) && !sum->gap_unknown ? gap : 0;
}

/* The totals of check `c` take in rows that it did not grade, or were taken on different days. */
#define EXCUSED_ROWS                                                                                                   \
    "c.in_flight_rows > 0 OR c.waived_rows > 0 OR c.method = 'history'"                                                \
    " OR EXISTS (SELECT 1 FROM metrics f WHERE f.check_id = c.id AND f.name = 'measures_in_flight')"                   \
    " OR EXISTS (SELECT 1 FROM remarks r WHERE r.check_id = c.id AND r.kind = 'note'"                                  \
    "  AND (r.message LIKE '% within the tolerance of %' OR r.message LIKE '% when read again after %'))"

GArray *trend_query_differing_sums(Store *store, const char *day, bool row_values, GStringChunk *strings,
                                   GError **error)
{
    static const RecordQuery query = {
        .sql =
            "SELECT c.id, m.name, m.source_value, m.target_value, g.source_value,"
            " CASE WHEN " EXCUSED_ROWS " THEN 1 END FROM checks c JOIN metrics m ON m.check_id = c.id"
            " LEFT JOIN metrics g ON g.check_id = c.id AND g.name = 'graded_gap:' || SUBSTR(m.name, 5)"
            "  AND g.holds_row_value <= ?"
            " WHERE c.day = ? AND c.status = 'differ' AND m.name LIKE 'sum:%' AND m.group_key IS NULL"
            " AND (m.source_value <> m.target_value OR g.name IS NOT NULL)"
            " AND NOT EXISTS (SELECT 1 FROM check_waivers k JOIN waivers w ON w.id = k.waiver_id"
            "  WHERE k.check_id = c.id AND w.kind = 'column' AND 'sum:' || w.name = m.name) ORDER BY c.id, m.ordinal",
        .record_size = sizeof(DifferingSum),
        .read = read_sum,
    };
    return records_query(store, &query, ARGS(arg_int(row_values), arg_text(day)), strings, error);
}

static void read_cause(RecordReader *reader, void *record)
{
    AlertCauseCount *count = record;
    count->table = row_next_text(reader);
    count->cause = row_next_text(reader);
    count->partitions = row_next_int(reader);
}

GArray *trend_query_causes(Store *store, const char *day, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT table_id, cause, COUNT(DISTINCT partition_id) FROM alert_causes WHERE day = ? GROUP BY 1, 2",
        .record_size = sizeof(AlertCauseCount),
        .read = read_cause,
    };
    return records_query(store, &query, ARGS(arg_text(day)), strings, error);
}

static void read_sync_delay(RecordReader *reader, void *record)
{
    SyncDelay *sync = record;
    sync->table = row_next_text(reader);
    sync->partitions = (int)row_next_int(reader);
    sync->delay_seconds = row_next_int(reader);
    sync->has_deadline = row_next_int(reader) > 0;
    sync->late_seconds = row_next_int(reader);
}

GArray *trend_query_sync_delays(Store *store, const char *day, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT table_id, COUNT(*), MAX(delay_seconds), COUNT(late_seconds), MAX(late_seconds) FROM sync_times"
               " WHERE day = ? GROUP BY 1",
        .record_size = sizeof(SyncDelay),
        .read = read_sync_delay,
    };
    return records_query(store, &query, ARGS(arg_text(day)), strings, error);
}

static void read_verdict(RecordReader *reader, void *record)
{
    EarlierVerdict *verdict = record;
    verdict->partition = row_next_text(reader);
    verdict->differs = row_next_status(reader) == STATUS_DIFFER;
    verdict->differs_since = row_next_text(reader);
}

GArray *trend_query_earlier_verdicts(Store *store, const char *table, const char *partition, int64_t limit,
                                     GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT p.partition_id, c.status, c.differs_since FROM" VERDICTS
               " WHERE p.table_id = ? AND p.partition_id < ? AND c.status IN ('match', 'differ')"
               " ORDER BY p.partition_id DESC LIMIT ?",
        .record_size = sizeof(EarlierVerdict),
        .read = read_verdict,
    };
    return records_query(store, &query, ARGS(arg_text(table), arg_text(partition), arg_int(limit)), strings, error);
}

// clang-format off
/* Only a whole check at the table's own level shows which columns that level covers. */
#define SHOWS_COLUMNS "CASE WHEN level >= configured_level AND method <> 'signal' AND status IN ('match', 'differ')" \
    " AND (covered_columns <> '[]' OR uncovered_columns <> '[]') THEN id END"

static const char totals_sql[] =
    "SELECT t.table_id, t.first_day, t.days, t.problems, t.seconds, a.day, a.covered_columns, a.uncovered_columns,"
    " b.uncovered_columns, b.ignored_columns FROM (SELECT table_id, MIN(day) AS first_day,"
    "  COUNT(DISTINCT CASE WHEN status = 'match' THEN day END) AS days,"
    "  COUNT(CASE WHEN status <> 'match' OR severity <> 'none' THEN 1 END) AS problems, SUM(seconds) AS seconds,"
    "  MIN(" SHOWS_COLUMNS ") AS first_id, MAX(" SHOWS_COLUMNS ") AS last_id"
    "  FROM checks WHERE day BETWEEN ? AND ? AND kind <> 'schema' GROUP BY table_id) AS t"
    " LEFT JOIN checks a ON a.id = t.first_id LEFT JOIN checks b ON b.id = t.last_id";
// clang-format on

static void read_totals(RecordReader *reader, void *record)
{
    LookbackTotals *totals = record;
    totals->table = row_next_text(reader);
    totals->first_day = row_next_text(reader);
    totals->matching_days = row_next_int(reader);
    totals->problems = row_next_int(reader);
    totals->seconds = row_next_real(reader);
    totals->old_day = row_next_text(reader);
    totals->old_covered = row_next_text(reader);
    totals->old_uncovered = row_next_text(reader);
    totals->uncovered = row_next_text(reader);
    totals->ignored = row_next_text(reader);
}

GArray *trend_query_totals(Store *store, const char *first_day, const char *last_day, GStringChunk *strings,
                           GError **error)
{
    static const RecordQuery query = {
        .sql = totals_sql,
        .record_size = sizeof(LookbackTotals),
        .read = read_totals,
    };
    return records_query(store, &query, ARGS(arg_text(first_day), arg_text(last_day)), strings, error);
}

const char *trend_query_last_day_of_old_columns(Store *store, const LookbackTotals *totals, const char *last_day,
                                                GStringChunk *strings, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store,
        "SELECT MAX(day) FROM checks WHERE table_id = ? AND partition_id BETWEEN ? AND ? || 'T23'"
        " AND uncovered_columns = ? AND " SHOWS_COLUMNS " IS NOT NULL",
        ARGS(arg_text(totals->table), arg_text(totals->old_day), arg_text(last_day), arg_text(totals->old_uncovered)),
        error);
    if (!rows)
        return NULL;
    return rows_text(rows, 0, 0) ? g_string_chunk_insert_const(strings, rows_text(rows, 0, 0)) : totals->old_day;
}

static void read_size(RecordReader *reader, void *record)
{
    *(double *)record = row_next_real(reader);
}

GArray *trend_query_sizes(Store *store, const char *table, const char *first_day, const char *second_day,
                          GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT AVG(COALESCE(c.source_rows, c.target_rows) / c.sampled) FROM" VERDICTS
               " WHERE p.table_id = ? AND p.partition_id BETWEEN ? AND ? || 'T23' AND p.day IN (?, ?)"
               " AND (c.source_rows IS NOT NULL OR c.method = 'rules') GROUP BY p.day",
        .record_size = sizeof(double),
        .read = read_size,
    };
    return records_query(
        store, &query,
        ARGS(arg_text(table), arg_text(first_day), arg_text(second_day), arg_text(first_day), arg_text(second_day)),
        NULL, error);
}

static void read_incident(RecordReader *reader, void *record)
{
    IncidentPeriod *incident = record;
    incident->subject = row_next_text(reader);
    incident->partition = row_next_text(reader);
    incident->problem = row_next_text(reader);
    incident->of_table = g_str_equal(row_next_text(reader), "table");
    incident->opened_at = row_next_time(reader);
    incident->closed_at = row_next_time(reader);
}

#define INCIDENTS "SELECT subject, partition_id, problem, kind, opened_at, closed_at FROM incidents WHERE "

GArray *trend_query_incidents(Store *store, int64_t since, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = INCIDENTS "closed_at >= ? UNION ALL " INCIDENTS "closed_at IS NULL",
        .record_size = sizeof(IncidentPeriod),
        .read = read_incident,
    };
    return records_query(store, &query, ARGS(arg_time(since)), strings, error);
}

static void read_first_partition(RecordReader *reader, void *record)
{
    FirstPartition *first = record;
    first->table = row_next_text(reader);
    first->partition = row_next_text(reader);
}

GArray *trend_query_first_partitions(Store *store, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT w.table_id, (SELECT MIN(p.partition_id) FROM partitions p WHERE p.table_id = w.table_id)"
               " FROM watched_tables w",
        .record_size = sizeof(FirstPartition),
        .read = read_first_partition,
    };
    return records_query(store, &query, NULL, strings, error);
}

static void read_acceptance(RecordReader *reader, void *record)
{
    ListedAcceptance *acceptance = record;
    acceptance->table = row_next_text(reader);
    acceptance->partition = row_next_text(reader);
    acceptance->kind = row_next_text(reader);
    acceptance->person = row_next_text(reader);
    acceptance->reason = row_next_text(reader);
    acceptance->accepted_at = row_next_time(reader);
    acceptance->in_force = row_next_int(reader);
}

GArray *trend_query_acceptances(Store *store, const char *first_day, const char *last_day, int64_t since, int64_t until,
                                GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {
        .sql = "SELECT a.table_id, a.partition_id, a.accepted, a.accepted_by, a.reason, a.accepted_at,"
               " (SELECT 1 FROM partitions p WHERE p.table_id = a.table_id AND p.partition_id = a.partition_id"
               "  AND p.acceptance_id = a.id) FROM acceptances a"
               " WHERE a.day BETWEEN ? AND ? OR a.accepted_at >= ? AND a.accepted_at < ? ORDER BY a.id DESC",
        .record_size = sizeof(ListedAcceptance),
        .read = read_acceptance,
    };
    return records_query(store, &query, ARGS(arg_text(first_day), arg_text(last_day), arg_time(since), arg_time(until)),
                         strings, error);
}
