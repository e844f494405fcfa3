#include "service/console/pages/partition_lists.h"

#include "common/clock.h"
#include "common/format.h"
#include "common/units.h"
#include "service/console/pages/action_list.h"
#include "service/console/pages/incident_values.h"
#include "service/console/pages/page_values.h"
#include "service/history/incidents.h"
#include "service/history/partition_records.h"
#include "service/history/silences.h"
#include "service/reports/result_display.h"

#include <inttypes.h>

enum { CHECKS_PER_PAGE = 50, MAX_SYNCS = 50, MAX_INCIDENTS = 20, MAX_ACTIONS = 100 };

static json_t *count_or_null(int64_t count)
{
    return count == COUNT_UNKNOWN ? json_null() : json_string(show_count(count).text);
}

static json_t *check_values(const ConsoleRequest *request, const PartitionView *view, const PartitionCheck *check)
{
    const bool is_current = check->id && check->id == partition_standing_check(&view->standing)->id;
    const bool has_depth = check->status != STATUS_WAITING;
    return json_pack("{so? sb sb so so ss? sb so so ss? ss?}", "link",
                     check->id ? partition_view_check_link(view, check->id) : NULL, "current", is_current, "shown",
                     check->id && check->id == view->shown.id, "started", page_time(request, check->started_at),
                     "state",
                     shown_state_json(shown_state_of_check(check->kind, check->status, check->severity, check->waived)),
                     "depth", has_depth ? display_depth(check->method, check->level) : NULL, "revisit",
                     check->kind == KIND_REVISIT, "source", count_or_null(check->rows[SOURCE]), "target",
                     count_or_null(check->rows[TARGET]), "finding", check->finding, "set_aside", check->set_aside);
}

static json_t *checks_link(const PartitionView *view, int64_t skipped)
{
    return json_sprintf("%s?skip=%" PRId64 "#checks", view->link, MAX(skipped, 0));
}

static bool add_checks(const ConsoleRequest *request, const PartitionView *view, GStringChunk *strings, json_t *values,
                       GError **error)
{
    const char *asked = request_parameter(request, "skip");
    const int64_t skipped = asked ? (int64_t)MIN(g_ascii_strtoull(asked, NULL, 10), G_MAXINT32) : 0;
    g_autoptr(GArray) checks = partition_records_checks(request->store, view->table->id, view->label, skipped,
                                                        CHECKS_PER_PAGE + 1, strings, error);
    if (!checks)
        return false;
    json_t *list = json_array();
    for (guint i = 0; i < MIN(checks->len, CHECKS_PER_PAGE); i++)
        json_array_append_new(list, check_values(request, view, &g_array_index(checks, PartitionCheck, i)));
    json_object_update_new(
        values, json_pack("{so so? so?}", "checks", list, "newer_checks",
                          skipped > 0 ? checks_link(view, skipped - CHECKS_PER_PAGE) : NULL, "older_checks",
                          checks->len > CHECKS_PER_PAGE ? checks_link(view, skipped + CHECKS_PER_PAGE) : NULL));
    return true;
}

static json_t *sync_values(const ConsoleRequest *request, const PartitionSync *sync)
{
    g_autofree char *late = sync->late > 0 ? duration_text(sync->late) : NULL;
    return json_pack("{ss ss so so so ss?}", "id", sync->sync_id, "status", sync->status, "rows",
                     count_or_null(sync->rows), "as_of", page_time(request, sync->as_of), "signalled",
                     page_time(request, sync->signalled_at), "late", late);
}

/* The latest signal comes first. It is not recorded while its sync runs, or before its check has ended. */
static bool add_syncs(const ConsoleRequest *request, const PartitionView *view, GStringChunk *strings, json_t *values,
                      GError **error)
{
    g_autoptr(GArray) syncs =
        partition_records_syncs(request->store, view->table->id, view->label, MAX_SYNCS + 1, strings, error);
    if (!syncs)
        return false;
    const Signal *signal = &view->standing.state.sync;
    PartitionSync latest = {.sync_id = signal->sync_id,
                            .status = signal_status_name(signal->status),
                            .rows = signal->rows,
                            .as_of = signal->as_of,
                            .signalled_at = signal->seen_at};
    json_t *list = json_array();
    for (guint i = 0; i < MIN(syncs->len, MAX_SYNCS); i++) {
        const PartitionSync *sync = &g_array_index(syncs, PartitionSync, i);
        if (signal->status != SIGNAL_NONE && g_str_equal(sync->sync_id, signal->sync_id))
            latest.late = sync->late;
        else
            json_array_append_new(list, sync_values(request, sync));
    }
    if (signal->status != SIGNAL_NONE)
        json_array_insert_new(list, 0, sync_values(request, &latest));
    json_object_update_new(values, json_pack("{so sb}", "syncs", list, "more_syncs", syncs->len > MAX_SYNCS));
    return true;
}

static bool add_incidents(const ConsoleRequest *request, const PartitionView *view, json_t *values, GError **error)
{
    g_autoptr(GPtrArray) incidents =
        incidents_about_partition(request->store, view->table->id, view->label, MAX_INCIDENTS + 1, error);
    if (!incidents || incidents->len == 0)
        return incidents != NULL;
    const Incident *const *shown = (const Incident *const *)incidents->pdata;
    const guint count = MIN(incidents->len, MAX_INCIDENTS);
    g_autoptr(GPtrArray) silences = silences_in_force(request->store, clock_now(), error);
    json_t *list = silences ? incident_lines(request, shown, count, silences, error) : NULL;
    if (!list)
        return false;
    json_object_update_new(values, json_pack("{so sb}", "incidents", list, "more_incidents", incidents->len > count));
    return true;
}

/* Actions on the whole table are listed from the partition's start until a day after its last check, if that passed. */
static bool add_log(const ConsoleRequest *request, const PartitionView *view, json_t *values, GError **error)
{
    const TableConfig *table = view->table->table;
    GTimeZone *zone = table ? table->spec.timezone : request->config->timezone;
    const CheckSummary *last = &view->standing.state.attempt;
    const bool has_passed = last->id && last->status != STATUS_WAITING && last->severity < SEVERITY_WARNING;
    const ActionLogQuery query = {.table = view->table->id,
                                  .partition = view->label,
                                  .from = partition_start(view->partition, zone) * G_USEC_PER_SEC,
                                  .until = has_passed ? last->started_at + G_TIME_SPAN_DAY : 0,
                                  .limit = MAX_ACTIONS};
    json_t *log = action_list_values(request, &query, error);
    json_object_set_new(values, "log", log);
    return log != NULL;
}

bool partition_lists_add(const ConsoleRequest *request, const PartitionView *view, json_t *values, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    return add_checks(request, view, strings, values, error) && add_syncs(request, view, strings, values, error) &&
           add_incidents(request, view, values, error) && add_log(request, view, values, error);
}
