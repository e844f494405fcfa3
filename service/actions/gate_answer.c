#include "service/actions/gate_answer.h"

#include "service/reports/gate_explanation.h"
#include "service/schedule/gate_batch.h"

/* Asking about many gates takes a while, so a wait rests at least this many times as long between two rounds. */
enum { REST_FACTOR = 4 };

static void add_tracked(GArray *tracked, const GateSources *sources, const TableConfig *table, const GArray *partitions)
{
    for (guint i = 0; i < partitions->len; i++) {
        const TrackedPartition one = tracked_partition(sources->config, sources->store, sources->signals, table,
                                                       g_array_index(partitions, Partition, i));
        g_array_append_val(tracked, one);
    }
}

static bool peek_gates(const GArray *tracked, GPtrArray *gates, GError **error)
{
    g_autoptr(GateBatch) batch = gate_batch_read_current(tracked, error);
    for (guint i = 0; batch && i < batch->gates->len; i++) {
        GateState *gate = g_memdup2(&g_array_index(batch->gates, GateState, i), sizeof *gate);
        g_ptr_array_add(gates, gate);
        if (gate->gate.accepted &&
            !acceptances_read_note(gate->tracked.store, gate->state.acceptance.id, &gate->accepted, error))
            return false;
    }
    return batch != NULL;
}

/* Adds a GateState for each TrackedPartition. */
static bool read_gates(const GateSources *sources, const GArray *tracked, GPtrArray *gates, GError **error)
{
    if (sources->read_only)
        return peek_gates(tracked, gates, error);
    for (guint i = 0; i < tracked->len; i++) {
        GateState *gate = gate_state_read(&g_array_index(tracked, TrackedPartition, i), error);
        if (!gate)
            return false;
        g_ptr_array_add(gates, gate);
    }
    return true;
}

static GateAnswer *answer_new(Severity fail_on)
{
    GateAnswer *answer = g_new(GateAnswer, 1);
    *answer = (GateAnswer){.gates = g_ptr_array_new_with_free_func((GDestroyNotify)gate_state_free),
                           .absent = g_ptr_array_new(),
                           .fail_on = fail_on};
    return answer;
}

GateAnswer *gate_ask(const GateSources *sources, const GateQuestion *question, ActionFailure *failure, GError **error)
{
    g_autoptr(GateAnswer) answer = answer_new(question->fail_on);
    answer->partition = question->range.last;
    answer->selection = gate_selection_new(sources, question, failure, error);
    if (!answer->selection)
        return NULL;
    g_autoptr(GArray) tracked = g_array_new(false, false, sizeof(TrackedPartition));
    for (guint i = 0; i < answer->selection->choices->len; i++) {
        GateChoice *choice = answer->selection->choices->pdata[i];
        if (!choice->table)
            g_ptr_array_add(answer->absent, choice);
        else
            add_tracked(tracked, sources, choice->table, choice->partitions);
    }
    return read_gates(sources, tracked, answer->gates, error) ? g_steal_pointer(&answer) : NULL;
}

GateAnswer *gate_ask_table(const GateSources *sources, const TableConfig *table, const GArray *partitions,
                           GError **error)
{
    g_autoptr(GateAnswer) answer = answer_new(SEVERITY_WARNING);
    g_autoptr(GArray) tracked = g_array_new(false, false, sizeof(TrackedPartition));
    add_tracked(tracked, sources, table, partitions);
    return read_gates(sources, tracked, answer->gates, error) ? g_steal_pointer(&answer) : NULL;
}

void gate_answer_free(GateAnswer *answer)
{
    g_ptr_array_unref(answer->gates);
    g_ptr_array_unref(answer->absent);
    g_clear_pointer(&answer->selection, gate_selection_free);
    g_free(answer);
}

static ExitStatus status_of(const GateState *state, Severity fail_on)
{
    const Gate *gate = &state->gate;
    if (gate->accepted)
        return EXIT_PASSED;
    const ExitStatus status = exit_status_of(gate->status, gate->severity, fail_on);
    return status == EXIT_PASSED && gate->is_partial ? EXIT_NOT_READY : status;
}

bool gate_is_open(const GateState *gate, Severity fail_on)
{
    return status_of(gate, fail_on) == EXIT_PASSED;
}

ExitStatus gate_answer_status(const GateAnswer *answer)
{
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < answer->gates->len; i++)
        status = exit_status_worse(status, status_of(answer->gates->pdata[i], answer->fail_on));
    for (guint i = 0; i < answer->absent->len; i++)
        status = exit_status_worse(
            status, exit_status_of(gate_choice_status(answer->absent->pdata[i]), SEVERITY_NONE, answer->fail_on));
    return status;
}

GTimeSpan gate_rest_after(GTimeSpan spent)
{
    return MAX(GATE_WAIT_STEP, REST_FACTOR * spent);
}

json_t *gate_closed_json(const char *table, const char *partition, const char *waiting_for)
{
    return json_pack("{ss ss? ss ss sn sn sn ss? sb sn sn sn sn sb}", "table", table, "partition", partition, "status",
                     status_name(waiting_for ? STATUS_WAITING : STATUS_ERROR), "severity", severity_name(SEVERITY_NONE),
                     "level", "checked_at", "sync_id", "waiting_for", waiting_for, "accepted", false, "accepted_by",
                     "accepted_reason", "accepted_what", "in_flight_share", "open", false);
}

/* With the members of a table's gate. */
static json_t *absent_json(const GateChoice *choice, const char *partition)
{
    json_t *object = gate_closed_json(choice->name, partition, choice->may_come ? choice->reason : NULL);
    json_object_update_new(object, json_pack("{ss s[] s[]}", "detail", choice->reason, "broken_rules", "waivers"));
    return object;
}

json_t *gate_answer_json(const GateAnswer *answer)
{
    json_t *tables = json_array();
    for (guint i = 0; i < answer->gates->len; i++) {
        const GateState *gate = answer->gates->pdata[i];
        json_t *object = gate_state_to_json(gate);
        json_object_set_new(object, "open", json_boolean(gate_is_open(gate, answer->fail_on)));
        json_object_update_new(object, gate_explain_json(gate));
        json_array_append_new(tables, object);
    }
    char label[PARTITION_LABEL_SIZE];
    for (guint i = 0; i < answer->absent->len; i++)
        json_array_append_new(tables, absent_json(answer->absent->pdata[i], partition_label(answer->partition, label)));
    return json_pack("{sb so}", "open", gate_answer_status(answer) == EXIT_PASSED, "tables", tables);
}
