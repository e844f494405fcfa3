#include "service/history/matter_queries.h"

#include "common/template.h"

/*
 * The nearest open incident on one side of a partition, no farther than the nearest verdict. The result is that of the
 * matter's first incident while it is there, so that a fault cannot grow unnoticed by small steps. The verdicts are
 * sought as the index partitions_by_status is spelled.
 */
static const char neighbour_sql[] =
    "SELECT COALESCE(i.matter, i.id), COALESCE(i.recurs_since, i.partition_id), i.acknowledged_by, "
    "CASE WHEN NOT EXISTS (SELECT 1 FROM acceptances a WHERE a.table_id = i.subject "
    "AND a.partition_id = i.partition_id AND a.accepted_at >= i.acknowledged_at) THEN i.acknowledged_at END, "
    "COALESCE((SELECT t.result FROM incident_tables t WHERE t.incident_id = i.matter LIMIT 1), "
    "(SELECT t.result FROM incident_tables t WHERE t.incident_id = i.id LIMIT 1)) "
    "FROM incidents i WHERE i.closed_at IS NULL AND i.kind = 'table' AND i.subject = ? AND i.problem = ? "
    "AND i.partition_id <> '' AND i.partition_id {beyond} ? AND i.partition_id {within} COALESCE("
    "(SELECT {nearest}(label) FROM ("
    "SELECT (SELECT partition_id FROM partitions WHERE verdict_id IS NOT NULL AND verdict_status || ' ' || table_id = "
    "'match ' || ? AND partition_id {beyond} ? ORDER BY partition_id {order} LIMIT 1) AS label UNION ALL "
    "SELECT (SELECT partition_id FROM partitions WHERE verdict_id IS NOT NULL AND verdict_status || ' ' || table_id = "
    "'differ ' || ? AND partition_id {beyond} ? ORDER BY partition_id {order} LIMIT 1)"
    ") verdicts), ?) ORDER BY i.partition_id {order} LIMIT 1";

#define AFTER_ALL_PARTITIONS "9999-12-31T23"

static void open_matter_free(OpenMatter *matter)
{
    g_free(matter->key);
    g_free(matter->since);
    result_free(matter->told);
    g_free(matter->acknowledged_by);
    g_free(matter);
}

static void add_open_matter(GPtrArray *matters, const Rows *rows)
{
    const char *text = rows->count > 0 ? rows_text(rows, 0, 4) : NULL;
    g_autoptr(json_t) object = text ? json_loads(text, 0, NULL) : NULL;
    if (!object)
        return;
    const OpenMatter matter = {.key = g_strdup(rows_text(rows, 0, 0)),
                               .since = g_strdup(rows_text(rows, 0, 1)),
                               .acknowledged_by = g_strdup(rows_text(rows, 0, 2)),
                               .acknowledged_at = rows_time(rows, 0, 3),
                               .told = result_from_json(object)};
    g_ptr_array_add(matters, g_memdup2(&matter, sizeof matter));
}

GPtrArray *matters_next_to(Store *store, const Incident *incident, GError **error)
{
    const Arg table = arg_text(incident->subject), problem = arg_text(problem_name(incident->problem));
    const Arg partition = arg_text(incident->partition);
    g_autofree char *before =
        template_replace(neighbour_sql, "beyond", "<", "within", ">=", "nearest", "max", "order", "DESC", NULL);
    g_autofree char *after =
        template_replace(neighbour_sql, "beyond", ">", "within", "<=", "nearest", "min", "order", "ASC", NULL);
    g_autoptr(GArray) statements = statements_new();
    statements_add(statements, before,
                   ARGS(table, problem, partition, table, partition, table, partition, arg_text("")));
    statements_add(statements, after,
                   ARGS(table, problem, partition, table, partition, table, partition, arg_text(AFTER_ALL_PARTITIONS)));
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GPtrArray *matters = g_ptr_array_new_with_free_func((GDestroyNotify)open_matter_free);
    for (guint i = 0; i < answers->len; i++)
        add_open_matter(matters, answers->pdata[i]);
    return matters;
}

bool matters_find_late(Store *store, int64_t after, char **key, GError **error)
{
    g_autoptr(Rows) rows = store_query(store,
                                       "SELECT matter FROM incidents WHERE opened_at > ? AND closed_at IS NULL "
                                       "AND problem = 'sync_late' AND matter IS NOT NULL AND recurs_since IS NULL "
                                       "ORDER BY opened_at DESC LIMIT 1",
                                       ARGS(arg_time(after)), error);
    *key = rows && rows->count > 0 ? g_strdup(rows_text(rows, 0, 0)) : NULL;
    return rows != NULL;
}

/* Of an alert `o` that fires, and is the last word on its incident. Takes the channel, and the last id twice. */
#define STILL_FIRES                                                                                                    \
    " AND o.channel = ? AND o.id <= ? AND o.event <> 'resolved' AND COALESCE(o.outcome, 'sent') = 'sent'"              \
    " AND NOT EXISTS (SELECT 1 FROM outbox n WHERE n.incident_id = o.incident_id AND n.channel = o.channel"            \
    " AND n.id > o.id AND n.id <= ? AND (n.event = 'resolved' OR COALESCE(n.outcome, 'sent') = 'sent'))"

GPtrArray *matters_ended(Store *store, const char *channel, const char *incident, int64_t last_id, GError **error)
{
    const Arg name = arg_text(channel), last = arg_int(last_id);
    g_autoptr(Rows) rows = store_query(
        store,
        "SELECT told.name FROM (SELECT DISTINCT COALESCE(matter, incident_id) AS name FROM outbox "
        "WHERE incident_id = ? AND channel = ? AND id <= ?) told "
        "WHERE NOT EXISTS (SELECT 1 FROM outbox o WHERE o.matter = told.name" STILL_FIRES ") "
        "AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.incident_id = told.name AND o.matter IS NULL" STILL_FIRES ")",
        ARGS(arg_text(incident), name, last, name, last, last, name, last, last), error);
    if (!rows)
        return NULL;
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < rows->count; row++)
        g_ptr_array_add(keys, g_strdup(rows_text(rows, row, 0)));
    return keys;
}
