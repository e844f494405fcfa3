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
    WANT_OPEN,
    WANT_CRITICAL,
    WANT_WARNING,
    WANT_UNATTENDED,
    WANT_ACKNOWLEDGED,
    WANT_SILENCED,
    WANT_CLOSED,
    WANT_ALL,
} Wanted;

/* Each is a phrase of the catalogue's group `incident_state` too. */
static const char *const codes[WANT_ALL] = {[WANT_OPEN] = "open",
                                            [WANT_CRITICAL] = "critical",
                                            [WANT_WARNING] = "warning",
                                            [WANT_UNATTENDED] = "unattended",
                                            [WANT_ACKNOWLEDGED] = "acknowledged",
                                            [WANT_SILENCED] = "silenced",
                                            [WANT_CLOSED] = "ended"};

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
    for (Wanted each = WANT_OPEN; each < WANT_ALL; each++)
        json_array_append_new(values, json_pack("{ss sb}", "code", codes[each], "chosen", each == wanted));
    return values;
}

/* Sets `open` and `closed`, of those on the page. */
static bool add_page(json_t *values, const ConsoleRequest *request, const GPtrArray *passing, const GPtrArray *silences,
                     GError **error)
{
    const PageRange range = page_range(request, passing->len, INCIDENTS_PER_PAGE);
    const Incident *const *shown = range.count ? (const Incident *const *)passing->pdata + range.offset : NULL;
    g_autoptr(json_t) lines = incident_lines(request, shown, range.count, silences, error);
    if (!lines)
        return false;
    json_object_update_new(values, json_pack("{s[] s[] so}", "open", "closed", "pager", page_pager(request, range)));
    for (size_t i = 0; i < range.count; i++)
        json_array_append(json_object_get(values, shown[i]->closed_at ? "closed" : "open"), json_array_get(lines, i));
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
    size_t chosen = 0;
    if (!list_filter_read_state(request, codes, G_N_ELEMENTS(codes), &chosen, error))
        return REFUSE_WITH(response, HTTP_BAD_REQUEST);
    const Wanted wanted = (Wanted)chosen;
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
