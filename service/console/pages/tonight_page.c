#include "service/console/pages/tonight_page.h"

#include "alerting/console_links.h"
#include "common/clock.h"
#include "service/console/http/page_frame.h"
#include "service/console/pages/list_filter.h"
#include "service/console/pages/night_lines.h"
#include "service/console/pages/page_values.h"

enum { LINES_PER_PAGE = 100, MAX_OUTAGES_SHOWN = 3 };

/* States as they are counted and filtered. */
typedef struct {
    const char *code;
    const char *name; /* in the catalogue's group `state_group` */
    const char *colour;
    bool states[SHOWN_STATES];
} StateGroup;

static const StateGroup groups[] = {
    {.code = "wrong",
     .name = "wrong",
     .colour = "critical",
     .states = {[SHOWN_CRITICAL] = true, [SHOWN_WARNING] = true}},
    {.code = "error", .name = "could not check", .colour = "error", .states = {[SHOWN_ERROR] = true}},
    {.code = "late",
     .name = "late or failed",
     .colour = "late",
     .states = {[SHOWN_SYNC_FAILED] = true, [SHOWN_LATE] = true}},
    {.code = "running",
     .name = "running",
     .colour = "waiting",
     .states = {[SHOWN_CHECKING] = true, [SHOWN_SYNCING] = true}},
    {.code = "waiting", .name = "waiting", .colour = "waiting", .states = {[SHOWN_WAITING] = true}},
    {.code = "accepted", .name = "accepted", .colour = "minor", .states = {[SHOWN_ACCEPTED] = true}},
    {.code = "passed",
     .name = "passed",
     .colour = "match",
     .states = {[SHOWN_MINOR] = true, [SHOWN_WAIVED] = true, [SHOWN_MATCH] = true}},
    {.code = "not-checked",
     .name = "not checked",
     .colour = "idle",
     .states = {[SHOWN_UNCHECKED] = true, [SHOWN_NOT_DUE] = true}},
};

/* The lines that pass the filter, and the counts of those that would in any state. */
typedef struct {
    GPtrArray *lines; /* NightLine */
    json_int_t by_state[SHOWN_STATES];
    json_int_t tables;
    json_int_t open;
} Tally;

/* `*chosen` is NULL for all. */
static bool read_group(const ConsoleRequest *request, const StateGroup **chosen, GError **error)
{
    const char *codes[G_N_ELEMENTS(groups)];
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        codes[i] = groups[i].code;
    size_t index = 0;
    if (!list_filter_read_state(request, codes, G_N_ELEMENTS(codes), &index, error))
        return false;
    *chosen = index < G_N_ELEMENTS(groups) ? &groups[index] : NULL;
    return true;
}

static Tally tally_lines(const Night *night, ListFilter *filter, const StateGroup *chosen)
{
    Tally tally = {.lines = g_ptr_array_new()};
    for (guint i = 0; i < night->lines->len; i++) {
        NightLine *line = &g_array_index(night->lines, NightLine, i);
        if (!list_filter_passes(filter, line->name, line->owner))
            continue;
        tally.by_state[line->state]++;
        tally.tables++;
        tally.open += line->partitions > 0 && line->open == line->partitions;
        if (!chosen || chosen->states[line->state])
            g_ptr_array_add(tally.lines, line);
    }
    return tally;
}

/* The chosen one links back to all. */
static json_t *groups_json(const ConsoleRequest *request, const Tally *tally, const StateGroup *chosen)
{
    json_t *values = json_array();
    for (const StateGroup *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        json_int_t count = 0;
        for (ShownState state = 0; state < SHOWN_STATES; state++)
            count += group->states[state] ? tally->by_state[state] : 0;
        g_autofree char *link = page_query_with(request, "state", group == chosen ? NULL : group->code);
        json_array_append_new(values,
                              json_pack("{ss ss ss sI ss sb}", "code", group->code, "name", group->name, "colour",
                                        group->colour, "count", count, "link", link, "chosen", group == chosen));
    }
    return values;
}

static json_t *outages_json(const ConsoleRequest *request, const Night *night)
{
    json_t *values = json_array();
    for (guint i = 0; i < MIN(night->outages->len, MAX_OUTAGES_SHOWN); i++) {
        const Incident *incident = night->outages->pdata[i];
        g_autofree char *link = console_link_incident(request->config->console.base, incident->id);
        json_array_append_new(values, json_pack("{ss ss sb so}", "subject", incident->subject, "link", link,
                                                "is_channel", incident->problem == PROBLEM_CHANNEL, "since",
                                                page_time(request, incident->opened_at)));
    }
    return values;
}

/* The latest night has no date in its address, so that a page which is left open moves on with it. */
static json_t *night_link(const ConsoleRequest *request, Partition day)
{
    char label[PARTITION_LABEL_SIZE];
    const bool is_latest = day.wall == night_latest(request->config).wall;
    g_autofree char *link = page_query_with(request, "date", is_latest ? NULL : partition_label(day, label));
    return json_pack("{ss ss}", "link", link, "label", partition_label(day, label));
}

static json_t *nights_json(const ConsoleRequest *request, const Night *night)
{
    const Partition latest = night_latest(request->config);
    return json_pack("{so so* so*}", "earlier", night_link(request, partition_add(night->day, -1)), "later",
                     night->day.wall <= latest.wall ? night_link(request, partition_add(night->day, 1)) : NULL,
                     "latest", night->is_latest ? NULL : night_link(request, latest));
}

static json_t *warnings_json(const ConsoleRequest *request, const Night *night)
{
    const GError *redis = night->batch->redis_error;
    const guint more_outages = night->outages->len - MIN(night->outages->len, MAX_OUTAGES_SHOWN);
    return json_pack("{ss? sb so so sI}", "redis_error", redis ? redis->message : NULL, "is_stalled", night->is_stalled,
                     "last_check", page_time(request, night->last_check_at), "outages", outages_json(request, night),
                     "other_incidents", (json_int_t)night->other_incidents + more_outages);
}

static json_t *night_json(const ConsoleRequest *request, const Night *night, const StateGroup *chosen, GError **error)
{
    g_autoptr(ListFilter) filter = list_filter_new(request);
    const Tally tally = tally_lines(night, filter, chosen);
    g_autoptr(GPtrArray) passing = tally.lines;
    const PageRange range = page_range(request, passing->len, LINES_PER_PAGE);
    const NightLine *const *shown = range.count ? (const NightLine *const *)passing->pdata + range.offset : NULL;
    json_t *lines = night_lines_json(request, night, shown, range.count, error);
    if (!lines)
        return NULL;
    char label[PARTITION_LABEL_SIZE];
    json_t *values = json_pack(
        "{sb ss ss? sb so so so so so so sb sI sI}", "at_tonight", true, "day", partition_label(night->day, label),
        "date", request_parameter(request, "date") ? label : NULL, "is_latest", night->is_latest, "nights",
        nights_json(request, night), "now", page_time(request, clock_now()), "filter", list_filter_json(filter),
        "groups", groups_json(request, &tally, chosen), "lines", lines, "pager", page_pager(request, range),
        "has_tables", night->lines->len > 0, "tables", tally.tables, "open", tally.open);
    json_object_update_new(values, warnings_json(request, night));
    return values;
}

bool page_tonight(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    const char *date = request_parameter(request, "date");
    Partition day;
    const StateGroup *chosen = NULL;
    if ((date && !dates_parse_day(date, request->config->timezone, &day, error)) ||
        !read_group(request, &chosen, error))
        return REFUSE_WITH(response, HTTP_BAD_REQUEST);
    const GateSources sources = {.config = request->config, .store = request->store, .signals = request->signals};
    g_autoptr(Night) night = night_read(&sources, date ? &day : NULL, error);
    json_t *values = night ? night_json(request, night, chosen, error) : NULL;
    if (!values)
        return false;
    page_respond(request, response, HTTP_OK, "console/tonight.html", values, NULL);
    return true;
}
