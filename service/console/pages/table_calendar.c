#include "service/console/pages/table_calendar.h"

#include "alerting/console_links.h"
#include "common/clock.h"
#include "service/console/pages/page_values.h"
#include "service/history/partition_key.h"
#include "service/schedule/gate_batch.h"

enum { WEEK = 7, HOURS = 24, DAILY_DAYS = 5 * WEEK, HOURLY_DAYS = 2 * WEEK };

/* Beside the words of a gate, a calendar has two of its own. */
enum { CELL_UNCONFIRMED = SHOWN_STATES, CELL_NEVER_CHECKED, CELL_KINDS };

static int64_t window_days(Grain grain)
{
    return grain == GRAIN_HOUR ? HOURLY_DAYS : DAILY_DAYS;
}

CalendarWindow calendar_window(Grain grain, Partition until, GTimeZone *zone)
{
    const Partition current = partition_containing(grain, clock_now() / G_USEC_PER_SEC, zone);
    CalendarWindow window = {.grain = grain, .today = partition_day(current)};
    Partition last = until.wall < window.today.wall ? until : window.today;
    if (grain == GRAIN_DAY)
        last = partition_add(last, G_DATE_SUNDAY - partition_weekday(last));
    window.days = (DateRange){.first = partition_add(last, 1 - window_days(grain)), .last = last};
    const DateRange begun = {.first = window.days.first, .last = last.wall < window.today.wall ? last : current};
    window.partitions = dates_partitions(begun, &(TableSpec){.grain = grain, .timezone = zone});
    return window;
}

void calendar_window_clear(CalendarWindow *window)
{
    g_clear_pointer(&window->partitions, g_array_unref);
}

/* With nothing recorded, a partition is waiting or late for a day. After that, nothing says that it ever was due. */
static bool was_never_checked(const GateState *gate, int64_t now)
{
    const PartitionState *state = &gate->state;
    const PartitionRules *rules = &gate->tracked.rules;
    const bool is_blank = !state->attempt.id && !state->verdict.id && state->sync.status == SIGNAL_NONE;
    return is_blank && now > MAX(rules->end, MAX(rules->check_time, rules->deadline)) + G_TIME_SPAN_DAY;
}

/* Unless `confirmed`, the history's pass is all there is, and `gate` would not open on it. */
static int cell_kind(const GateState *gate, bool confirmed)
{
    const int64_t now = clock_now();
    const ShownState shown = shown_state_of_gate(&gate->gate, &gate->state, &gate->tracked.rules, now);
    if (shown == SHOWN_MATCH && !confirmed)
        return CELL_UNCONFIRMED;
    const bool is_awaited = gate->gate.waiting_for == WAITING_FOR_SIGNAL || gate->gate.waiting_for == WAITING_FOR_CHECK;
    if ((shown == SHOWN_WAITING || shown == SHOWN_LATE) && is_awaited && was_never_checked(gate, now))
        return CELL_NEVER_CHECKED;
    return (int)shown;
}

static json_t *kind_values(int kind)
{
    if (kind == CELL_UNCONFIRMED)
        return json_pack("{ss ss ss}", "name", "matched then", "colour", "idle", "code", "unconfirmed");
    if (kind == CELL_NEVER_CHECKED)
        return json_pack("{ss ss ss}", "name", "never checked", "colour", "idle", "code", "never");
    return shown_state_json((ShownState)kind);
}

/* Hands out the gates in their order, as the grid comes to each one's partition. */
typedef struct {
    const char *base;
    const GArray *gates;
    bool confirmed;
    guint next;
    int counts[CELL_KINDS];
} CalendarGrid;

/* With no `link`, it has not begun, or the clocks skip it. */
static json_t *cell_values(CalendarGrid *grid, Partition partition)
{
    g_autofree char *text = partition_format(partition, partition.grain == GRAIN_HOUR ? "%H" : "%m-%d");
    json_t *values = json_pack("{ss}", "text", text);
    const GateState *gate = grid->next < grid->gates->len ? &g_array_index(grid->gates, GateState, grid->next) : NULL;
    if (!gate || gate->tracked.partition.wall != partition.wall)
        return values;
    grid->next++;
    const int kind = cell_kind(gate, grid->confirmed);
    grid->counts[kind]++;
    const PartitionKey key = partition_key(partition);
    g_autofree char *link = console_link_partition(grid->base, gate->tracked.table->spec.id, key.id);
    json_object_update_new(values, kind_values(kind));
    json_object_update_new(values, json_pack("{ss ss ss?}", "partition", key.id, "link", link, "waiting_for",
                                             kind == SHOWN_WAITING ? gate_waiting_text(gate->gate.waiting_for) : NULL));
    return values;
}

static json_t *weekday_json(Partition day)
{
    g_autofree char *name = partition_format(day, "%A");
    return json_string(name);
}

/* A line is a week of days, or a day of hours. Hours fill more than a screen, so their newest line comes first. */
static json_t *line_values(CalendarGrid *grid, Grain grain, Partition first_day)
{
    json_t *cells = json_array();
    for (int i = 0; i < (grain == GRAIN_HOUR ? HOURS : WEEK); i++)
        json_array_append_new(cells,
                              cell_values(grid, partition_add((Partition){.grain = grain, .wall = first_day.wall}, i)));
    return json_pack("{ss so so}", "day", partition_key(first_day).day, "weekday", weekday_json(first_day), "cells",
                     cells);
}

static json_t *grid_values(CalendarGrid *grid, const CalendarWindow *window)
{
    json_t *lines = json_array();
    for (int64_t day = 0; day < window_days(window->grain); day += window->grain == GRAIN_HOUR ? 1 : WEEK)
        json_array_insert_new(lines, window->grain == GRAIN_HOUR ? 0 : json_array_size(lines),
                              line_values(grid, window->grain, partition_add(window->days.first, day)));
    json_t *weekdays = json_array();
    for (int day = 0; window->grain == GRAIN_DAY && day < WEEK; day++)
        json_array_append_new(weekdays, weekday_json(partition_add(window->days.first, day)));
    json_t *totals = json_array();
    for (int kind = 0; kind < CELL_KINDS; kind++)
        if (grid->counts[kind] > 0)
            json_array_append_new(totals,
                                  json_pack("{so si}", "state", kind_values(kind), "count", grid->counts[kind]));
    return json_pack("{so so so sb ss ss}", "lines", lines, "weekdays", weekdays, "totals", totals, "hourly",
                     window->grain == GRAIN_HOUR, "from", partition_key(window->days.first).day, "until",
                     partition_key(window->days.last).day);
}

static GateBatch *read_gates(const ConsoleRequest *request, const TableConfig *table, const GArray *partitions,
                             GError **error)
{
    g_autoptr(GArray) tracked = g_array_sized_new(false, false, sizeof(TrackedPartition), partitions->len);
    for (guint i = 0; i < partitions->len; i++) {
        const TrackedPartition each = tracked_partition(request->config, request->store, request->signals, table,
                                                        g_array_index(partitions, Partition, i));
        g_array_append_val(tracked, each);
    }
    return gate_batch_read(tracked, error);
}

static json_t *window_link(bool wanted, Partition until)
{
    return wanted ? json_sprintf("?until=%s", partition_key(until).day) : json_null();
}

json_t *calendar_values(const ConsoleRequest *request, const TableStanding *standing, const CalendarWindow *window,
                        GError **error)
{
    /* A table whose entry is broken or gone has no signals and no timetable, so its cells show only its verdicts. */
    const TableConfig bare = {
        .spec = {.id = standing->id, .grain = window->grain, .timezone = request->config->timezone}};
    g_autoptr(GateBatch) batch =
        read_gates(request, standing->table ? standing->table : &bare, window->partitions, error);
    if (!batch)
        return NULL;
    const Partition hour_before = partition_add((Partition){.grain = GRAIN_HOUR, .wall = window->days.first.wall}, -1);
    bool has_earlier = false;
    if (!partitions_any_checked_up_to(request->store, standing->id, hour_before, &has_earlier, error))
        return NULL;
    CalendarGrid grid = {.base = request->config->console.base,
                         .gates = batch->gates,
                         .confirmed = standing->table && !batch->redis_error};
    json_t *values = grid_values(&grid, window);
    const bool has_later = window->days.last.wall < window->today.wall;
    json_object_update_new(
        values, json_pack("{so so sb}", "earlier", window_link(has_earlier, partition_add(window->days.first, -1)),
                          "later", window_link(has_later, partition_add(window->days.last, window_days(window->grain))),
                          "without_signals", batch->redis_error != NULL));
    return values;
}
