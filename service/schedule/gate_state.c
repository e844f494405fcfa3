#include "service/schedule/gate_state.h"

#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/units.h"
#include "service/schedule/timetable.h"

bool gate_state_is_current(const PartitionState *state, const Signal *signal)
{
    if (!state->check_id || signal->status == SIGNAL_NONE)
        return state->check_id != 0;
    if (*state->sync_id || signal->status != SIGNAL_SUCCESS)
        return strcmp(state->sync_id, signal->sync_id) == 0;
    return state->status != STATUS_WAITING && state->checked_at > signal->seen_at;
}

const char *gate_state_signal_obstacle(const Signal *signal)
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
static bool read_acceptance(Store *store, const TableConfig *table, Partition partition, GateState *gate,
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
    bool holds = table->signal ? strcmp(rows_text(rows, 0, 2), latest_sync(&gate->state, &gate->signal)) == 0
                               : gate->state.severity <= accepted;
    if (holds) {
        gate->accepted_by = g_strdup(rows_text(rows, 0, 0));
        gate->accepted_reason = g_strdup(rows_text(rows, 0, 1));
    }
    return true;
}

static void judge(GateState *gate, const TableConfig *table, Partition partition)
{
    const Signal *signal = &gate->signal;
    bool current = gate_state_is_current(&gate->state, signal) && !gate->state.shallow;
    gate->status = current ? gate->state.status : STATUS_WAITING;
    gate->severity = current ? gate->state.severity : SEVERITY_NONE;
    if (signal->status == SIGNAL_INVALID)
        gate->status = STATUS_ERROR;
    if (signal->status == SIGNAL_RUNNING || signal->status == SIGNAL_FAILED)
        gate->status = STATUS_WAITING;
    if (gate->status != STATUS_WAITING)
        return;
    if (gate->state.shallow && gate_state_is_current(&gate->state, signal))
        gate->waiting_for = "no verdict at the table's own level yet";
    else if (table->signal && gate_state_signal_obstacle(signal))
        gate->waiting_for = gate_state_signal_obstacle(signal);
    else if (!timetable_includes(table, partition))
        gate->waiting_for = "no verdict, and tick checks this table on another weekday";
    else
        gate->waiting_for = gate->state.check_id ? "no verdict on the latest sync yet" : "no verdict yet";
}

GateState *gate_state_read(Store *store, const TableConfig *table, Partition partition, const Signal *signal,
                           GError **error)
{
    g_autoptr(GateState) gate = g_new0(GateState, 1);
    gate->signal = *signal;
    if (!partitions_read(store, table->spec.id, partition, &gate->state, error) ||
        !read_acceptance(store, table, partition, gate, error))
        return NULL;
    judge(gate, table, partition);
    return g_steal_pointer(&gate);
}

void gate_state_free(GateState *gate)
{
    if (!gate)
        return;
    g_free(gate->accepted_by);
    g_free(gate->accepted_reason);
    g_free(gate);
}

json_t *gate_state_to_json(const GateState *gate, const TableConfig *table, Partition partition)
{
    char label[PARTITION_LABEL_SIZE];
    const PartitionState *state = &gate->state;
    bool checked = state->check_id && gate->status != STATUS_WAITING;
    g_autofree char *checked_at = checked ? instant_text(state->checked_at) : NULL;
    return json_pack("{ss ss ss ss ss? ss? ss? ss? sb ss? ss?}", "table", table->spec.id, "partition",
                     partition_label(partition, label), "status", status_name(gate->status), "severity",
                     severity_name(gate->severity), "level", checked ? level_name(state->level) : NULL, "checked_at",
                     checked_at, "sync_id", signal_sync_id(&gate->signal), "waiting_for", gate->waiting_for, "accepted",
                     gate->accepted_by != NULL, "accepted_by", gate->accepted_by, "accepted_reason",
                     gate->accepted_reason);
}

bool gate_state_accept(Store *store, const TableConfig *table, Partition partition, const Signal *signal,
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

bool gate_state_publish(Store *store, Signals *signals, const TableConfig *table, Partition partition,
                        const Signal *signal, GError **error)
{
    g_autoptr(GateState) gate = gate_state_read(store, table, partition, signal, error);
    if (!gate)
        return false;
    g_autoptr(json_t) object = gate_state_to_json(gate, table, partition);
    bool current = gate_state_is_current(&gate->state, signal);
    g_autofree char *verdict = current || gate->accepted_by ? json_dumps(object, JSON_COMPACT) : NULL;
    Publication publication = {
        .signal = table->signal ? signal : NULL,
        .verdict = verdict,
        .settle = (current && !gate->state.shallow) || !timetable_includes(table, partition),
    };
    return signals_publish(signals, table->spec.id, partition, &publication, error);
}
