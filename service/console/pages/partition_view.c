#include "service/console/pages/partition_view.h"

#include "alerting/console_links.h"
#include "common/clock.h"
#include "service/console/pages/requested_table.h"
#include "service/history/partition_records.h"

#include <inttypes.h>

bool partition_standing_read(const ConsoleRequest *request, const char *id, const TableConfig *table,
                             Partition partition, PartitionStanding *standing, GError **error)
{
    g_clear_pointer(&standing->gate, gate_state_free);
    if (table && !standing->gate_failure) {
        const TrackedPartition tracked =
            tracked_partition(request->config, request->store, request->signals, table, partition);
        standing->gate = gate_state_peek(&tracked, &standing->gate_failure);
    }
    if (!standing->gate)
        return partitions_read(request->store, id, partition, &standing->state, error);
    standing->state = standing->gate->state;
    return true;
}

void partition_standing_clear(PartitionStanding *standing)
{
    g_clear_pointer(&standing->gate, gate_state_free);
    g_clear_error(&standing->gate_failure);
}

/* Without a gate it is the last attempt, unless a verdict of warning or worse stands, which no error may hide. */
const CheckSummary *partition_standing_check(const PartitionStanding *standing)
{
    const PartitionState *state = &standing->state;
    if (standing->gate && standing->gate->gate.check.id)
        return &standing->gate->gate.check;
    const bool verdict_counts = !standing->gate && state->verdict.severity >= SEVERITY_WARNING;
    return verdict_counts || !state->attempt.id ? &state->verdict : &state->attempt;
}

json_t *partition_standing_json(const PartitionStanding *standing)
{
    const GateState *gate = standing->gate;
    if (gate)
        return shown_state_json(shown_state_of_gate(&gate->gate, &gate->state, &gate->tracked.rules, clock_now()));
    const CheckSummary *check = partition_standing_check(standing);
    if (!check->id)
        return json_null();
    const ShownState state = shown_state_of_check(check->kind, check->status, check->severity, check->waived);
    json_t *values = shown_state_json(state);
    if (state == SHOWN_MATCH) /* green would say that the data may be used */
        json_object_update_new(values, json_pack("{ss ss}", "colour", "idle", "code", ""));
    return values;
}

static bool read_address(const ConsoleRequest *request, ConsoleResponse *response, PartitionView *view, GError **error)
{
    view->table = requested_table_find(request, response, error);
    if (!view->table)
        return false;
    if (!dates_parse_one(request->arguments[1], request->config->timezone, &view->partition, NULL))
        return REFUSE(response, HTTP_NOT_FOUND, error, "%s is not a partition, such as 2026-12-24 or 2026-12-24T13",
                      request->arguments[1]);
    partition_label(view->partition, view->label);
    view->link = console_link_partition(request->config->console.base, view->table->id, view->label);
    return true;
}

/* A partition that the table's settings do not give is still shown if the history has it, from earlier settings. */
static bool read_standing(const ConsoleRequest *request, ConsoleResponse *response, PartitionView *view, GError **error)
{
    const TableConfig *table = view->table->table;
    const char *id = view->table->id;
    const Partition partition = view->partition;
    const bool is_given =
        table && table->spec.grain == partition.grain &&
        partition_start(partition, table->spec.timezone) < partition_end(partition, table->spec.timezone);
    if (!partition_standing_read(request, id, is_given ? table : NULL, partition, &view->standing, error))
        return false;
    if (is_given || partition_standing_check(&view->standing)->id)
        return true;
    if (table && partition.grain == GRAIN_HOUR)
        return REFUSE(response, HTTP_NOT_FOUND, error, "%s has no partition %s: %s", id, view->label,
                      table->spec.grain == GRAIN_DAY ? "its partitions are days" : "the clocks skip that hour");
    view->stands_for_hours = table != NULL;
    return table || partition.grain == GRAIN_HOUR ||
           partition_records_have_hours(request->store, id, partition, &view->stands_for_hours, error);
}

static bool find_check(const ConsoleRequest *request, ConsoleResponse *response, PartitionView *view, GError **error)
{
    const char *asked = request_parameter(request, "check");
    int64_t id = asked ? 0 : partition_standing_check(&view->standing)->id;
    if (asked && !g_ascii_string_to_signed(asked, 10, 1, INT64_MAX, &id, NULL))
        return REFUSE(response, HTTP_BAD_REQUEST, error, "check must be a check's number, not %s", asked);
    if (id && !check_extent_read(request->store, view->table->id, view->label, id, &view->shown, error))
        return false;
    if (asked && !view->shown.id)
        return REFUSE(response, HTTP_NOT_FOUND, error, "the history has no check %s of %s %s", asked, view->table->id,
                      view->label);
    return true;
}

PartitionView *partition_view_load(const ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(PartitionView) view = g_new0(PartitionView, 1);
    if (!read_address(request, response, view, error) || !read_standing(request, response, view, error) ||
        !find_check(request, response, view, error))
        return NULL;
    return g_steal_pointer(&view);
}

void partition_view_free(PartitionView *view)
{
    if (!view)
        return;
    partition_standing_clear(&view->standing);
    table_standing_free(view->table);
    g_free(view->link);
    g_free(view);
}

bool partition_view_is_current(const PartitionView *view)
{
    return !view->shown.id || view->shown.id == partition_standing_check(&view->standing)->id;
}

json_t *partition_view_check_link(const PartitionView *view, int64_t check_id)
{
    return json_sprintf("%s?check=%" PRId64 "#check", view->link, check_id);
}
