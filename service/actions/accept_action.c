#include "service/actions/accept_action.h"

#include "service/actions/action_subject.h"
#include "service/actions/gate_answer.h"

typedef struct {
    ActionCall *call;
    const GPtrArray *gates; /* GateState */
    AcceptanceNote note;
} AcceptWrite;

/* What is accepted is what the gate showed, so a sync or a verdict that has come since must not slip in. */
static bool read_unchanged(ActionCall *call, const GateState *gate, PartitionState *state, GError **error)
{
    if (!tracked_read(&gate->tracked, state, error))
        return false;
    if (g_str_equal(state->sync.sync_id, gate->state.sync.sync_id) && state->verdict.id == gate->state.verdict.id)
        return true;
    call->failure = ACTION_OUT_OF_DATE;
    char label[PARTITION_LABEL_SIZE];
    return FAIL(error, ERROR_FAILED, "%s %s has just been synced or checked again: look at its gate first",
                gate->tracked.table->spec.id, partition_label(gate->tracked.partition, label));
}

static bool write_acceptances(G_GNUC_UNUSED Store *store, void *context, GError **error)
{
    const AcceptWrite *write = context;
    for (guint i = 0; i < write->gates->len; i++) {
        const GateState *gate = write->gates->pdata[i];
        PartitionState state;
        if (!read_unchanged(write->call, gate, &state, error))
            return false;
        if (!gate_state_accept(&gate->tracked, &state, &write->note, error))
            return false;
        char label[PARTITION_LABEL_SIZE];
        const LoggedAction line = {.kind = LOGGED_ACCEPT,
                                   .subject = gate->tracked.table->spec.id,
                                   .partition = partition_label(gate->tracked.partition, label),
                                   .detail = acceptance_kind_name(state.acceptance.kind),
                                   .reason = write->note.reason};
        if (!action_record(write->call, line, error))
            return false;
    }
    return true;
}

/* All or none. */
static bool accept_gates(ActionCall *call, const GPtrArray *gates, const char *reason, GError **error)
{
    AcceptWrite write = {
        .call = call, .gates = gates, .note = {.person = (char *)call->person, .reason = (char *)reason}};
    if (!store_transact(call->store, write_acceptances, &write, error))
        return false;
    return gate_states_publish(gates, error) || FAIL_WITHIN(error, "it is accepted, but Redis does not say so yet: ");
}

static bool read_reason(ActionCall *call, char **reason, GError **error)
{
    if (!action_read_reason(call, reason, error))
        return false;
    if (*reason)
        g_strstrip(*reason);
    return (*reason && **reason) || BAD_REQUEST(call, error, "accept needs --reason, which is kept in the history");
}

static bool is_as_seen(ActionCall *call, const GPtrArray *gates, GError **error)
{
    const char *seen = action_option(call, "seen");
    g_autofree char *version = gate_state_version(gates->pdata[0]);
    if (!seen || (gates->len == 1 && g_str_equal(seen, version)))
        return true;
    call->failure = ACTION_OUT_OF_DATE;
    return FAIL(error, ERROR_USAGE, "a sync or a check has come since you loaded the page: read what stands now first");
}

json_t *action_accept(ActionCall *call, GError **error)
{
    g_autofree char *reason = NULL;
    if (!read_reason(call, &reason, error) || !action_require_date(call, "accept", error))
        return NULL;
    g_autoptr(ActionSubject) subject = action_subject_find(call, FIND_IN_CONFIG, error);
    if (!subject)
        return NULL;
    const GateSources sources = {.config = call->config, .store = call->store, .signals = call->signals};
    g_autoptr(GateAnswer) before = gate_ask_table(&sources, subject->table, subject->partitions, error);
    if (!before || !is_as_seen(call, before->gates, error) || !accept_gates(call, before->gates, reason, error))
        return NULL;
    g_autoptr(GateAnswer) after = gate_ask_table(&sources, subject->table, subject->partitions, error);
    return after ? gate_answer_json(after) : NULL;
}
