#include "service/console/pages/incidents_page.h"

#include "common/clock.h"
#include "service/console/http/page_frame.h"
#include "service/console/pages/incident_values.h"
#include "service/console/pages/list_filter.h"
#include "service/console/pages/page_values.h"
#include "service/history/incidents.h"
#include "service/history/silences.h"

enum { INCIDENTS_PER_PAGE = 50, CLOSED_DAYS = 7, MAX_CLOSED = 1000 };

typedef enum {
    WANT_ALL,
    WANT_OPEN,
    WANT_CRITICAL,
    WANT_WARNING,
    WANT_UNATTENDED,
    WANT_ACKNOWLEDGED,
    WANT_SILENCED,
    WANT_CLOSED,
    WANTS,
} Wanted;

/* Each is a phrase of the catalogue's group `incident_state` too. */
static const char *const codes[WANTS] = {[WANT_OPEN] = "open",
                                         [WANT_CRITICAL] = "critical",
                                         [WANT_WARNING] = "warning",
                                         [WANT_UNATTENDED] = "unattended",
                                         [WANT_ACKNOWLEDGED] = "acknowledged",
                                         [WANT_SILENCED] = "silenced",
                                         [WANT_CLOSED] = "ended"};

static bool read_wanted(const ConsoleRequest *request, Wanted *wanted, GError **error)
{
    const char *code = request_parameter(request, "state");
    g_autoptr(GString) all = g_string_new(NULL);
    *wanted = WANT_ALL;
    for (Wanted each = WANT_OPEN; each < WANTS; each++) {
        g_string_append_printf(all, "%s%s", all->len ? ", " : "", codes[each]);
        if (g_strcmp0(code, codes[each]) == 0)
            *wanted = each;
    }
    return !code || *wanted || FAIL(error, ERROR_USAGE, "the filter's state must be one of %s", all->str);
}

static bool is_wanted(Wanted wanted, const Incident *incident, const GPtrArray *silences)
{
    if (incident->closed_at)
        return wanted == WANT_ALL || wanted == WANT_CLOSED;
    switch (wanted) {
    case WANT_CRITICAL:
        return incident->severity == SEVERITY_CRITICAL;
    case WANT_WARNING:
        return incident->severity != SEVERITY_CRITICAL;
    case WANT_UNATTENDED:
        return !incident->acknowledged_by && !silences_find(silences, incident->subject, incident->partition);
    case WANT_ACKNOWLEDGED:
        return incident->acknowledged_by != NULL;
    case WANT_SILENCED:
        return silences_find(silences, incident->subject, incident->partition) != NULL;
    default:
        return wanted != WANT_CLOSED;
    }
}

static json_t *states_json(Wanted wanted)
{
    json_t *values = json_array();
    for (Wanted each = WANT_OPEN; each < WANTS; each++)
        json_array_append_new(values, json_pack("{ss sb}", "code", codes[each], "chosen", each == wanted));
    return values;
}

/* Sets `open` and `closed`, of those on the page. */
static bool add_page(json_t *values, const ConsoleRequest *request, const GPtrArray *passing, const GPtrArray *silences,
                     GError **error)
{
    const PageRange range = page_range(request, passing->len, INCIDENTS_PER_PAGE);
    const Incident *const *shown = range.count ? (const Incident *const *)passing->pdata + range.offset : NULL;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) sends = outbox_last_sends(request->store, shown, range.count, strings, error);
    if (!sends)
        return false;
    json_object_update_new(values, json_pack("{s[] s[] so}", "open", "closed", "pager", page_pager(request, range)));
    for (size_t i = 0; i < range.count; i++)
        json_array_append_new(json_object_get(values, shown[i]->closed_at ? "closed" : "open"),
                              incident_values(request, shown[i], silences, sends->pdata[i]));
    return true;
}

/* The open ones, worst first, and then the closed. */
static GPtrArray *read_incidents(Store *store, bool *is_cut, GError **error)
{
    g_autoptr(GPtrArray) incidents = incidents_open(store, error);
    const int64_t since = clock_now() - CLOSED_DAYS * G_TIME_SPAN_DAY;
    GPtrArray *closed = incidents ? incidents_closed_since(store, since, MAX_CLOSED, error) : NULL;
    if (!closed)
        return NULL;
    *is_cut = closed->len == MAX_CLOSED;
    g_ptr_array_extend_and_steal(incidents, closed);
    return g_steal_pointer(&incidents);
}

bool page_incidents(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    Wanted wanted;
    if (!read_wanted(request, &wanted, error))
        return REFUSE_WITH(response, HTTP_BAD_REQUEST);
    bool is_cut = false;
    g_autoptr(GPtrArray) silences = silences_in_force(request->store, clock_now(), error);
    g_autoptr(GPtrArray) incidents = silences ? read_incidents(request->store, &is_cut, error) : NULL;
    if (!incidents)
        return false;
    g_autoptr(ListFilter) filter = list_filter_new(request);
    g_autoptr(GPtrArray) passing = g_ptr_array_new();
    json_int_t open = 0;
    for (guint i = 0; i < incidents->len; i++) {
        Incident *incident = incidents->pdata[i];
        open += !incident->closed_at;
        if (list_filter_passes(filter, incident->subject, incident->owner) && is_wanted(wanted, incident, silences))
            g_ptr_array_add(passing, incident);
    }
    g_autoptr(json_t) values =
        json_pack("{sb sI si si so so so}", "at_incidents", true, "open_count", open, "closed_days", CLOSED_DAYS,
                  "closed_limit", is_cut ? MAX_CLOSED : 0, "now", page_time(request, clock_now()), "filter",
                  list_filter_json(filter), "states", states_json(wanted));
    if (!add_page(values, request, passing, silences, error))
        return false;
    page_respond(request, response, HTTP_OK, "console/incidents.html", g_steal_pointer(&values), NULL);
    return true;
}
