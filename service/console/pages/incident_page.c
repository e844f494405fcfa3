#include "service/console/pages/incident_page.h"

#include "alerting/console_links.h"
#include "alerting/phrases.h"
#include "common/clock.h"
#include "service/actions/ack_action.h"
#include "service/console/http/console_action.h"
#include "service/console/http/page_frame.h"
#include "service/console/pages/form_posts.h"
#include "service/console/pages/incident_values.h"
#include "service/history/action_log.h"
#include "service/history/incidents.h"
#include "service/history/silences.h"

enum { MAX_SENDS_SHOWN = 100, MAX_HELD_UP_SHOWN = 200, MAX_ACTIONS_READ = 100 };

static bool add_held_up(json_t *values, const ConsoleRequest *request, const Incident *incident, GError **error)
{
    g_autoptr(Rows) rows = incident_list_tables(request->store, incident->id, error);
    if (!rows)
        return false;
    const char *base = request->config->console.base;
    const size_t shown = MIN(rows->count, MAX_HELD_UP_SHOWN);
    json_t *tables = json_array();
    for (size_t row = 0; row < shown; row++) {
        const char *table = rows_text(rows, row, 0);
        const char *partition = rows_text(rows, row, 1);
        g_autofree char *link = *partition ? console_link_partition(base, table, partition) : NULL;
        json_array_append_new(tables, json_pack("{ss ss ss?}", "table", table, "partition", partition, "link", link));
    }
    json_object_update_new(values, json_pack("{so sI}", "held_up", tables, "more", (json_int_t)(rows->count - shown)));
    return true;
}

/* From the result that its alerts were made of, which has no row's value. The heading names the first cause. */
static bool add_causes(json_t *values, const ConsoleRequest *request, const Incident *incident, GError **error)
{
    g_autoptr(GPtrArray) results = incident_results(request->store, incident->id, error);
    if (!results)
        return false;
    const TableResult *result = results->len > 0 ? results->pdata[0] : NULL;
    json_t *causes = json_array();
    for (guint i = 0; result && i < result->causes->len; i++) {
        const Cause *cause = result->causes->pdata[i];
        json_array_append_new(causes, json_pack("{ss ss? ss? ss?}", "code", cause->code, "cause_name",
                                                i > 0 ? phrase_cause(request->language, cause->code) : NULL, "evidence",
                                                cause->evidence, "next", cause->next));
    }
    json_object_set_new(values, "causes", causes);
    return true;
}

static bool is_acknowledgement_of(const LoggedAction *action, const Incident *incident)
{
    return (action->kind == LOGGED_ACK || action->kind == LOGGED_CLOSE) &&
           g_str_equal(action->person, incident->acknowledged_by) &&
           g_strcmp0(action->partition, incident->partition) == 0 &&
           ABS(action->acted_at - incident->acknowledged_at) < G_TIME_SPAN_MINUTE;
}

static bool add_reason(json_t *values, Store *store, const Incident *incident, GStringChunk *strings, GError **error)
{
    const ActionLogQuery query = {
        .table = incident->subject, .partition = incident->partition, .limit = MAX_ACTIONS_READ};
    g_autoptr(GArray) actions = action_log_read(store, &query, strings, error);
    for (guint i = 0; actions && i < actions->len; i++) {
        const LoggedAction *action = &g_array_index(actions, LoggedAction, i);
        if (is_acknowledgement_of(action, incident)) {
            json_object_set_new(values, "acknowledged_reason", json_pack("s?", action->reason));
            break;
        }
    }
    return actions != NULL;
}

static json_t *incident_json(const ConsoleRequest *request, const Incident *incident, GError **error)
{
    Store *store = request->store;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) silences = silences_in_force(store, clock_now(), error);
    g_autoptr(GArray) sends = silences ? outbox_list_sends(store, incident->id, MAX_SENDS_SHOWN, strings, error) : NULL;
    if (!sends)
        return NULL;
    g_autoptr(json_t) values = incident_values(request, incident, silences, sends);
    json_object_set_new(values, "sends_limit", json_integer(sends->len == MAX_SENDS_SHOWN ? MAX_SENDS_SHOWN : 0));
    if (incident->recurs_since && incident->matter) {
        g_autofree char *link = console_link_incident(request->config->console.base, incident->matter);
        json_object_set_new(values, "first_link", json_string(link));
    }
    if (incident->acknowledged_by && !add_reason(values, store, incident, strings, error))
        return NULL;
    const bool added = problem_is_of_table(incident->problem) ? add_causes(values, request, incident, error)
                                                              : add_held_up(values, request, incident, error);
    return added ? g_steal_pointer(&values) : NULL;
}

bool page_incident(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    if (!incident_find_any(request->store, request->arguments[0], &incident, error))
        return false;
    json_t *values = incident ? incident_json(request, incident, error) : json_object();
    if (!values)
        return false;
    json_object_update_new(values, json_pack("{sb si}", "at_incidents", true, "longest_reason", MAX_REASON_CHARACTERS));
    page_respond(request, response, incident ? HTTP_OK : HTTP_NOT_FOUND,
                 incident ? "console/incident.html" : "console/incident_gone.html", values, NULL);
    return true;
}

/* One that has closed meanwhile is left as it is, and its page says so. */
bool form_incident_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = action_options_new();
    action_options_add(options, "incident", request->arguments[0]);
    if (!form_read_reason(request, options, response, error))
        return false;
    g_autoptr(json_t) done = console_action_run(request, action_ack, "", options, response, error);
    if (!done)
        return false;
    g_autofree char *link = console_link_incident(request->config->console.base, request->arguments[0]);
    response_redirect(response, link);
    return true;
}
