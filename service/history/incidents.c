#include "service/history/incidents.h"

#include "alerting/quality.h"
#include "service/history/results.h"

#define COLUMNS                                                                                                        \
    "id, problem, subject, partition_id, owner, cause, detail, severity, worst_severity, level, evidence, opened_at, " \
    "updated_at, acknowledged_at, acknowledged_by, review_at, quality_faults, revision, matter, recurs_since"
#define SELECT_OPEN "SELECT " COLUMNS " FROM incidents WHERE closed_at IS NULL"
#define SELECT_ANY "SELECT " COLUMNS ", 0, closed_at, closed_by FROM incidents"

/*
 * The CASE keeps PostgreSQL from reading the whole index of open incidents for one id, as it would after statistics
 * that were taken when few were open.
 */
#define OPEN_BY_ID " FROM incidents WHERE id = ? AND CASE WHEN closed_at IS NULL THEN 1 END = 1"

/* Incident.recurs_later. It is spelled as the index incidents_by_matter is, so that no other index can stand in. */
#define RECURS_LATER                                                                                                   \
    "(SELECT 1 FROM incidents later WHERE later.matter IS NOT NULL AND CASE WHEN later.closed_at IS NULL AND "         \
    "later.acknowledged_at IS NULL THEN later.matter || ' ' || later.subject END = "                                   \
    "COALESCE(incidents.matter, incidents.id) || ' ' || incidents.subject AND later.partition_id > "                   \
    "incidents.partition_id "                                                                                          \
    "AND later.severity = incidents.severity ORDER BY later.partition_id LIMIT 1)"

/* The column `evidence` says what the target was found to differ from. */
static const char *evidence_name(Coverage coverage)
{
    return coverage.sample <= 0 ? NULL : coverage.read_source ? "source" : "signal";
}

static Coverage read_coverage(const char *level, const char *evidence)
{
    Coverage coverage = {.sample = evidence ? 1 : 0, .read_source = g_strcmp0(evidence, "source") == 0};
    if (level)
        level_parse(level, &coverage.level);
    return coverage;
}

static const char *kind_name(Problem problem)
{
    return problem_is_of_table(problem) ? "table" : problem == PROBLEM_UNREACHABLE ? "connection" : "channel";
}

static Arg arg_partition(const char *partition)
{
    return arg_text(partition ? partition : "");
}

static Incident *read_incident(const Rows *rows, size_t row)
{
    Incident *incident = g_new0(Incident, 1);
    incident->id = g_strdup(rows_text(rows, row, 0));
    incident->problem = problem_named(rows_text(rows, row, 1));
    incident->subject = g_strdup(rows_text(rows, row, 2));
    incident->partition = *rows_text(rows, row, 3) ? g_strdup(rows_text(rows, row, 3)) : NULL;
    incident->owner = g_strdup(rows_text(rows, row, 4));
    incident->cause = g_strdup(rows_text(rows, row, 5));
    incident->detail = g_strdup(rows_text(rows, row, 6));
    severity_parse(rows_text(rows, row, 7), &incident->severity);
    severity_parse(rows_text(rows, row, 8), &incident->worst_severity);
    incident->coverage = read_coverage(rows_text(rows, row, 9), rows_text(rows, row, 10));
    incident->opened_at = rows_time(rows, row, 11);
    incident->updated_at = rows_time(rows, row, 12);
    incident->acknowledged_at = rows_time(rows, row, 13);
    incident->acknowledged_by = g_strdup(rows_text(rows, row, 14));
    incident->review_at = rows_time(rows, row, 15);
    incident->quality_faults = g_ptr_array_new_with_free_func(g_free);
    results_parse_names(rows_text(rows, row, 16), incident->quality_faults);
    incident->revision = rows_int(rows, row, 17);
    incident_set_matter(incident, rows_text(rows, row, 18), rows_text(rows, row, 19));
    incident->recurs_later = rows->width > 20 && rows_int(rows, row, 20) != 0;
    if (rows->width > 21) {
        incident->closed_at = rows_time(rows, row, 21);
        incident->closed_by = g_strdup(rows_text(rows, row, 22));
    }
    return incident;
}

static GPtrArray *incidents_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)incident_free);
}

static void add_incidents(GPtrArray *incidents, const Rows *rows)
{
    for (size_t row = 0; row < rows->count; row++)
        g_ptr_array_add(incidents, read_incident(rows, row));
}

static GPtrArray *select_incidents(Store *store, const char *sql, const Arg *args, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, sql, args, error);
    if (!rows)
        return NULL;
    GPtrArray *incidents = incidents_new();
    add_incidents(incidents, rows);
    return incidents;
}

static GPtrArray *select_all_incidents(Store *store, const GArray *statements, GError **error)
{
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GPtrArray *incidents = incidents_new();
    for (guint i = 0; i < answers->len; i++)
        add_incidents(incidents, answers->pdata[i]);
    return incidents;
}

GPtrArray *incidents_open(Store *store, GError **error)
{
    return select_incidents(store,
                            SELECT_OPEN " ORDER BY severity = 'critical' DESC, partition_id = '' DESC, "
                                        "partition_id DESC, subject",
                            NULL, error);
}

#define NEEDS_REVIEW                                                                                                   \
    " AND NOT EXISTS (SELECT 1 FROM incident_reviews r WHERE r.incident_id = id AND r.reviewer = ? AND r.routing = ?"  \
    " AND r.reviewed_at <= ? AND (r.review_at IS NULL OR r.review_at > ?))"

/* The late syncs of one matter come in a row, so that their alerts are queued in a row and can go as one message. */
Rows *incidents_list_to_review(Store *store, const Reviewer *reviewer, int64_t now, GError **error)
{
    return store_query(
        store,
        "SELECT id FROM incidents WHERE closed_at IS NULL" NEEDS_REVIEW
        " ORDER BY CASE WHEN problem = 'sync_late' THEN 'late ' || COALESCE(matter, '') ELSE '' END, opened_at, id",
        ARGS(arg_text(reviewer->name), arg_text(reviewer->routing), arg_time(now + MAX_CLOCK_SKEW), arg_time(now)),
        error);
}

GPtrArray *incidents_to_review(Store *store, const Reviewer *reviewer, const GPtrArray *ids, int64_t now,
                               GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (guint i = 0; i < ids->len; i++)
        statements_add(statements, "SELECT " COLUMNS ", " RECURS_LATER OPEN_BY_ID NEEDS_REVIEW,
                       ARGS(arg_text(ids->pdata[i]), arg_text(reviewer->name), arg_text(reviewer->routing),
                            arg_time(now + MAX_CLOCK_SKEW), arg_time(now)));
    return select_all_incidents(store, statements, error);
}

GPtrArray *incidents_of_table(Store *store, const char *table, GError **error)
{
    return select_incidents(store, SELECT_OPEN " AND kind = 'table' AND subject = ? ORDER BY partition_id",
                            ARGS(arg_text(table)), error);
}

GPtrArray *incidents_of_table_outside(Store *store, const char *table, const char *last, const char *after,
                                      GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    statements_add(statements,
                   SELECT_OPEN " AND kind = 'table' AND subject = ? AND partition_id <= ? ORDER BY partition_id",
                   ARGS(arg_text(table), arg_partition(last)));
    statements_add(statements,
                   SELECT_OPEN " AND kind = 'table' AND subject = ? AND partition_id > ? ORDER BY partition_id",
                   ARGS(arg_text(table), arg_partition(after)));
    return select_all_incidents(store, statements, error);
}

GPtrArray *incidents_of_partition(Store *store, const char *table, const char *partition, GError **error)
{
    return select_incidents(store, SELECT_OPEN " AND kind = 'table' AND subject = ? AND partition_id = ?",
                            ARGS(arg_text(table), arg_partition(partition)), error);
}

GPtrArray *incidents_holding_up(Store *store, const char *table, GError **error)
{
    return select_incidents(store,
                            SELECT_OPEN " AND kind = 'connection' AND EXISTS "
                                        "(SELECT 1 FROM incident_tables WHERE incident_id = id AND table_id = ?)",
                            ARGS(arg_text(table)), error);
}

bool incident_find(Store *store, Problem problem, const char *subject, const char *partition, Incident **incident,
                   GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, SELECT_OPEN " AND kind = ? AND subject = ? AND partition_id = ?",
                    ARGS(arg_text(kind_name(problem)), arg_text(subject), arg_partition(partition)), error);
    *incident = rows && rows->count > 0 ? read_incident(rows, 0) : NULL;
    return rows != NULL;
}

bool incident_find_by_id(Store *store, const char *id, Incident **incident, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT " COLUMNS OPEN_BY_ID, ARGS(arg_text(id)), error);
    *incident = rows && rows->count > 0 ? read_incident(rows, 0) : NULL;
    return rows != NULL;
}

bool incident_find_any(Store *store, const char *id, Incident **incident, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, SELECT_ANY " WHERE id = ?", ARGS(arg_text(id)), error);
    *incident = rows && rows->count > 0 ? read_incident(rows, 0) : NULL;
    return rows != NULL;
}

GPtrArray *incidents_closed_since(Store *store, int64_t since, int64_t limit, GError **error)
{
    return select_incidents(store, SELECT_ANY " WHERE closed_at > ? ORDER BY closed_at DESC, id LIMIT ?",
                            ARGS(arg_time(since), arg_int(limit)), error);
}

GPtrArray *incidents_about_partition(Store *store, const char *table, const char *partition, int64_t limit,
                                     GError **error)
{
    return select_incidents(
        store,
        SELECT_ANY " WHERE id IN (SELECT id FROM incidents WHERE subject = ? AND partition_id = ?"
                   " UNION SELECT incident_id FROM incident_tables WHERE table_id = ? AND partition_id = ?)"
                   " ORDER BY closed_at IS NULL DESC, opened_at DESC LIMIT ?",
        ARGS(arg_text(table), arg_text(partition), arg_text(table), arg_text(partition), arg_int(limit)), error);
}

Rows *incident_list_tables(Store *store, const char *id, GError **error)
{
    return store_query(
        store,
        "SELECT table_id, partition_id FROM incident_tables WHERE incident_id = ? ORDER BY table_id, partition_id",
        ARGS(arg_text(id)), error);
}

bool incident_save(Store *store, const Incident *incident, GError **error)
{
    g_autoptr(json_t) names = strings_json(incident->quality_faults);
    g_autofree char *faults = incident->quality_faults->len > 0 ? json_dumps(names, JSON_COMPACT) : NULL;
    return store_run(
        store,
        "INSERT INTO incidents (kind, " COLUMNS ") "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET problem = excluded.problem, cause = excluded.cause, detail = excluded.detail, "
        "severity = excluded.severity, worst_severity = excluded.worst_severity, level = excluded.level, "
        "evidence = excluded.evidence, updated_at = excluded.updated_at, acknowledged_at = excluded.acknowledged_at, "
        "acknowledged_by = excluded.acknowledged_by, review_at = excluded.review_at, "
        "quality_faults = excluded.quality_faults, revision = excluded.revision, matter = excluded.matter, "
        "recurs_since = excluded.recurs_since",
        ARGS(arg_text(kind_name(incident->problem)), arg_text(incident->id), arg_text(problem_name(incident->problem)),
             arg_text(incident->subject), arg_partition(incident->partition), arg_text(incident->owner),
             arg_text(incident->cause), arg_text(incident->detail), arg_text(severity_name(incident->severity)),
             arg_text(severity_name(incident->worst_severity)),
             arg_text(incident->coverage.level ? level_name(incident->coverage.level) : NULL),
             arg_text(evidence_name(incident->coverage)), arg_time(incident->opened_at), arg_time(incident->updated_at),
             arg_time(incident->acknowledged_at), arg_text(incident->acknowledged_by), arg_time(incident->review_at),
             arg_text(faults), arg_int(incident->revision), arg_text(incident->matter),
             arg_text(incident->recurs_since)),
        error);
}

bool incident_save_result(Store *store, const Incident *incident, const TableResult *result, GError **error)
{
    g_autoptr(json_t) object = result_to_alert_json(result);
    g_autofree char *text = json_dumps(object, JSON_COMPACT);
    return store_run(
        store,
        "INSERT INTO incident_tables (incident_id, table_id, partition_id, result) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (incident_id, table_id, partition_id) DO UPDATE SET result = excluded.result",
        ARGS(arg_text(incident->id), arg_text(result->table), arg_partition(result->partition), arg_text(text)), error);
}

#define SELECT_RESULTS "SELECT result FROM incident_tables WHERE incident_id = ?"

static GPtrArray *read_results(const Rows *rows)
{
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (size_t row = 0; row < rows->count; row++) {
        g_autoptr(json_t) object = json_loads(rows_text(rows, row, 0), 0, NULL);
        if (object)
            g_ptr_array_add(results, result_from_json(object));
    }
    g_ptr_array_sort(results, result_compare_worst_first);
    return results;
}

GPtrArray *incident_results(Store *store, const char *id, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, SELECT_RESULTS, ARGS(arg_text(id)), error);
    return rows ? read_results(rows) : NULL;
}

GPtrArray *incidents_results(Store *store, const GPtrArray *incidents, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (guint i = 0; i < incidents->len; i++)
        statements_add(statements, SELECT_RESULTS, ARGS(arg_text(((const Incident *)incidents->pdata[i])->id)));
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < answers->len; i++)
        g_ptr_array_add(lists, read_results(answers->pdata[i]));
    return lists;
}

bool incident_mark_closed(Store *store, const Incident *incident, const char *person, int64_t now, GError **error)
{
    if (!incident_request_review(store, incident, error))
        return false;
    if (!store_run(store, "DELETE FROM outage_hosts WHERE incident_id = ?", ARGS(arg_text(incident->id)), error))
        return false;
    return store_run(store, "UPDATE incidents SET closed_at = ?, closed_by = ?, review_at = NULL WHERE id = ?",
                     ARGS(arg_time(now), arg_text(person), arg_text(incident->id)), error);
}

/* Old reviews are deleted so that hosts whose names change leave nothing behind. One that lives reviews again. */
bool incident_mark_reviewed(Store *store, const Incident *incident, const Reviewer *reviewer, int64_t now,
                            GError **error)
{
    if (!store_run(store, "DELETE FROM incident_reviews WHERE incident_id = ? AND (reviewer = ? OR reviewed_at < ?)",
                   ARGS(arg_text(incident->id), arg_text(reviewer->name), arg_time(now - G_TIME_SPAN_DAY)), error))
        return false;
    return store_run(store,
                     "INSERT INTO incident_reviews (incident_id, reviewer, routing, reviewed_at, review_at) "
                     "VALUES (?, ?, ?, ?, ?)",
                     ARGS(arg_text(incident->id), arg_text(reviewer->name), arg_text(reviewer->routing), arg_time(now),
                          arg_time(incident->review_at)),
                     error);
}

bool incident_request_review(Store *store, const Incident *incident, GError **error)
{
    return store_run(store, "DELETE FROM incident_reviews WHERE incident_id = ?", ARGS(arg_text(incident->id)), error);
}

bool incidents_request_review(Store *store, GError **error)
{
    return store_run(store, "DELETE FROM incident_reviews", NULL, error);
}

bool incidents_count_open(Store *store, Severity severity, int64_t *count, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT count(*) FROM incidents WHERE closed_at IS NULL AND severity = ?",
                                       ARGS(arg_text(severity_name(severity))), error);
    *count = rows ? rows_int(rows, 0, 0) : 0;
    return rows != NULL;
}

bool incidents_prune(Store *store, int64_t before, GError **error)
{
    if (!store_run(store,
                   "DELETE FROM incident_tables WHERE incident_id IN (SELECT id FROM incidents WHERE closed_at < ?)",
                   ARGS(arg_time(before)), error))
        return false;
    return store_run(store, "DELETE FROM incidents WHERE closed_at < ?", ARGS(arg_time(before)), error);
}
