#include "service/schedule/gate_state.h"

#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/units.h"
#include "service/schedule/timetable.h"

bool standing_is_current(const PartitionState *state, const Signal *signal)
{
    if (!state->check_id || signal->status == SIGNAL_NONE)
        return state->check_id != 0;
    if (*state->sync_id || signal->status != SIGNAL_SUCCESS)
        return strcmp(state->sync_id, signal->sync_id) == 0;
    return state->status != STATUS_WAITING && state->checked_at > signal->seen_at;
}

const char *standing_signal_obstacle(const Signal *signal)
{
    static const char *const obstacles[] = {
        [SIGNAL_NONE] = "no signal yet",
        [SIGNAL_RUNNING] = "the sync is running",
        [SIGNAL_FAILED] = "the sync failed",
        [SIGNAL_INVALID] = "the signal is not valid",
    };
    return obstacles[signal->status];
}

/* A signal that has expired from Redis is still the latest sync. */
static const char *latest_sync(const PartitionState *state, const Signal *signal)
{
    return signal->status == SIGNAL_NONE ? state->sync_id : signal->sync_id;
}

/* Where there are no syncs to end an acceptance, a worse verdict does. */
static bool read_acceptance(Store *store, const TableConfig *table, Partition partition, Standing *standing,
                            GError **error)
{
    char label[PARTITION_LABEL_SIZE];
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT a.accepted_by, a.reason, COALESCE(a.sync_id, ''),"
                    " COALESCE(c.severity, 'none') FROM acceptances a"
                    " LEFT JOIN checks c ON c.id = a.check_id"
                    " WHERE a.table_id = ? AND a.partition_id = ? ORDER BY a.id DESC LIMIT 1",
                    ARGS(arg_text(table->spec.id), arg_text(partition_label(partition, label))), error);
    if (!rows || rows->count == 0)
        return rows != NULL;
    Severity accepted = SEVERITY_NONE;
    severity_parse(rows_text(rows, 0, 3), &accepted);
    bool holds = table->signal ? strcmp(rows_text(rows, 0, 2), latest_sync(&standing->state, &standing->signal)) == 0
                               : standing->state.severity <= accepted;
    if (holds) {
        standing->accepted_by = g_strdup(rows_text(rows, 0, 0));
        standing->accepted_reason = g_strdup(rows_text(rows, 0, 1));
    }
    return true;
}

static void judge(Standing *standing, const TableConfig *table, Partition partition)
{
    const Signal *signal = &standing->signal;
    bool current = standing_is_current(&standing->state, signal) && !standing->state.shallow;
    standing->status = current ? standing->state.status : STATUS_WAITING;
    standing->severity = current ? standing->state.severity : SEVERITY_NONE;
    if (signal->status == SIGNAL_INVALID)
        standing->status = STATUS_ERROR;
    if (signal->status == SIGNAL_RUNNING || signal->status == SIGNAL_FAILED)
        standing->status = STATUS_WAITING;
    if (standing->status != STATUS_WAITING)
        return;
    if (standing->state.shallow && standing_is_current(&standing->state, signal))
        standing->waiting_for = "no verdict at the table's own level yet";
    else if (table->signal && standing_signal_obstacle(signal))
        standing->waiting_for = standing_signal_obstacle(signal);
    else if (!timetable_includes(table, partition))
        standing->waiting_for = "no verdict, and tick checks this table on another weekday";
    else
        standing->waiting_for = standing->state.check_id ? "no verdict on the latest sync yet" : "no verdict yet";
}

Standing *standing_read(Store *store, const TableConfig *table, Partition partition, const Signal *signal,
                        GError **error)
{
    g_autoptr(Standing) standing = g_new0(Standing, 1);
    standing->signal = *signal;
    if (!partitions_read(store, table->spec.id, partition, &standing->state, error) ||
        !read_acceptance(store, table, partition, standing, error))
        return NULL;
    judge(standing, table, partition);
    return g_steal_pointer(&standing);
}

void standing_free(Standing *standing)
{
    if (!standing)
        return;
    g_free(standing->accepted_by);
    g_free(standing->accepted_reason);
    g_free(standing);
}

json_t *standing_to_json(const Standing *standing, const TableConfig *table, Partition partition)
{
    char label[PARTITION_LABEL_SIZE];
    const PartitionState *state = &standing->state;
    bool checked = state->check_id && standing->status != STATUS_WAITING;
    g_autofree char *checked_at = checked ? instant_text(state->checked_at) : NULL;
    return json_pack("{ss ss ss ss ss? ss? ss? ss? sb ss? ss?}", "table", table->spec.id, "partition",
                     partition_label(partition, label), "status", status_name(standing->status), "severity",
                     severity_name(standing->severity), "level", checked ? level_name(state->level) : NULL,
                     "checked_at", checked_at, "sync_id", signal_sync_id(&standing->signal), "waiting_for",
                     standing->waiting_for, "accepted", standing->accepted_by != NULL, "accepted_by",
                     standing->accepted_by, "accepted_reason", standing->accepted_reason);
}

bool standing_accept(Store *store, const TableConfig *table, Partition partition, const Signal *signal,
                     const char *person, const char *reason, GError **error)
{
    PartitionState state;
    if (!partitions_read(store, table->spec.id, partition, &state, error))
        return false;
    char label[PARTITION_LABEL_SIZE];
    g_autofree char *day = partition_format(partition, "%Y-%m-%d");
    const char *sync_id = latest_sync(&state, signal);
    return store_run(
        store,
        "INSERT INTO acceptances (table_id, partition_id, day, sync_id, check_id, accepted_at, accepted_by,"
        " reason) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ARGS(arg_text(table->spec.id), arg_text(partition_label(partition, label)), arg_text(day),
             arg_text(*sync_id ? sync_id : NULL), arg_count(state.check_id ? state.check_id : COUNT_UNKNOWN),
             arg_time(clock_now()), arg_text(person), arg_text(reason)),
        error);
}

bool standing_publish(Store *store, Signals *signals, const TableConfig *table, Partition partition,
                      const Signal *signal, GError **error)
{
    g_autoptr(Standing) standing = standing_read(store, table, partition, signal, error);
    if (!standing)
        return false;
    g_autoptr(json_t) object = standing_to_json(standing, table, partition);
    bool current = standing_is_current(&standing->state, signal);
    g_autofree char *verdict = current || standing->accepted_by ? json_dumps(object, JSON_COMPACT) : NULL;
    Publication publication = {
        .signal = table->signal ? signal : NULL,
        .verdict = verdict,
        .settle = (current && !standing->state.shallow) || !timetable_includes(table, partition),
    };
    return signals_publish(signals, table->spec.id, partition, &publication, error);
}
