#include "service/actions/check_action.h"

#include "common/clock.h"
#include "common/json_util.h"
#include "service/actions/action_subject.h"
#include "service/actions/gate_answer.h"
#include "service/history/watched_tables.h"
#include "service/schedule/snapshots.h"

/* A signal vouches for a backfill. With none, today's source would be held against an earlier day's load. */
static bool refuse_old_snapshot(ActionCall *call, const GateState *gate, const char *label, GError **error)
{
    const TrackedPartition *tracked = &gate->tracked;
    const TableConfig *table = tracked->table;
    SnapshotAge age = SNAPSHOT_CURRENT;
    if (!table->signal && table->baseline == BASELINE_SOURCE &&
        !snapshot_age(call->store, &table->spec, tracked->partition, &gate->state, false, &age, error))
        return false;
    return age != SNAPSHOT_UNRECORDED ||
           BAD_REQUEST(call, error, "%s %s is an old snapshot that was never checked, and its source has moved on",
                       table->spec.id, label);
}

static bool refuse_hopeless(ActionCall *call, const GateState *gate, GError **error)
{
    const char *id = gate->tracked.table->spec.id;
    char label[PARTITION_LABEL_SIZE];
    partition_label(gate->tracked.partition, label);
    switch (partition_check_obstacle(&gate->state, &gate->tracked.rules, clock_now())) {
    case OBSTACLE_NOT_BEGUN:
        return BAD_REQUEST(call, error, "%s %s has not begun yet", id, label);
    case OBSTACLE_INVALID_SIGNAL:
        return BAD_REQUEST(call, error, "%s %s has a signal that is not valid: signal it again", id, label);
    case OBSTACLE_TOO_OLD:
        return BAD_REQUEST(call, error, "%s %s is older than max_age, so its source is no longer read", id, label);
    case OBSTACLE_NONE:
        break;
    }
    return refuse_old_snapshot(call, gate, label, error);
}

/* Any id may fit a glob. No tick would check a mistyped one, and the glob's gate would wait for it for ever. */
static bool refuse_unknown(ActionCall *call, const TableConfig *table, const GPtrArray *gates, GError **error)
{
    if (!table->assumed)
        return true;
    for (guint i = 0; i < gates->len; i++)
        if (((const GateState *)gates->pdata[i])->state.sync.status != SIGNAL_NONE)
            return true;
    g_autoptr(Rows) watched = watched_list(call->store, error);
    if (!watched)
        return false;
    for (size_t row = 0; row < watched->count; row++)
        if (g_str_equal(rows_text(watched, row, 0), table->spec.id))
            return true;
    call->failure = ACTION_UNKNOWN_TABLE;
    return FAIL(error, ERROR_USAGE, "%s fits a glob, but it has not signalled, and no tick or run has found it",
                table->spec.id);
}

typedef struct {
    const ActionCall *call;
    const GPtrArray *gates; /* GateState */
    const char *reason;
    json_t *checks;
} RequestWrite;

static bool request_one(const RequestWrite *write, const TrackedPartition *tracked, GError **error)
{
    PartitionState state;
    if (!tracked_read(tracked, &state, error))
        return false;
    if (!tracked_advance(tracked, &state, &(PartitionEvent){.kind = PARTITION_CHECK_REQUESTED}, error))
        return false;
    char label[PARTITION_LABEL_SIZE];
    const LoggedAction line = {.kind = LOGGED_CHECK,
                               .subject = tracked->table->spec.id,
                               .partition = partition_label(tracked->partition, label),
                               .reason = write->reason};
    const Gate gate = partition_gate(&state, &tracked->rules, clock_now());
    json_array_append_new(write->checks, json_pack("{ss ss sb ss?}", "table", line.subject, "partition", label, "due",
                                                   partition_is_loaded(&state, &tracked->rules), "waiting_for",
                                                   gate_waiting_text(gate.waiting_for)));
    return action_record(write->call, line, error);
}

static bool write_requests(G_GNUC_UNUSED Store *store, void *context, GError **error)
{
    const RequestWrite *write = context;
    json_array_clear(write->checks);
    for (guint i = 0; i < write->gates->len; i++)
        if (!request_one(write, &((const GateState *)write->gates->pdata[i])->tracked, error))
            return false;
    return true;
}

json_t *action_check(ActionCall *call, GError **error)
{
    g_autofree char *reason = NULL;
    if (!action_read_reason(call, &reason, error) || !action_require_date(call, "a check", error))
        return NULL;
    g_autoptr(ActionSubject) subject = action_subject_find(call, FIND_IN_CONFIG, error);
    if (!subject)
        return NULL;
    const GateSources sources = {.config = call->config, .store = call->store, .signals = call->signals};
    g_autoptr(GateAnswer) before = gate_ask_table(&sources, subject->table, subject->partitions, error);
    if (!before || !refuse_unknown(call, subject->table, before->gates, error))
        return NULL;
    for (guint i = 0; i < before->gates->len; i++)
        if (!refuse_hopeless(call, before->gates->pdata[i], error))
            return NULL;
    g_autoptr(json_t) checks = json_array();
    RequestWrite write = {.call = call, .gates = before->gates, .reason = reason, .checks = checks};
    if (!store_transact(call->store, write_requests, &write, error))
        return NULL;
    if (!gate_states_publish(before->gates, error)) {
        g_prefix_error(error, "the check is asked for, but Redis does not say so yet: ");
        return NULL;
    }
    return json_pack("{sO}", "checks", checks);
}
