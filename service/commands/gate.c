/* `gate` and `accept`. */
#include "common/interrupt.h"
#include "service/commands/outcome.h"
#include "service/commands/subject.h"
#include "service/reports/gate_explanation.h"
#include "service/reports/terminal/summary.h"
#include "service/schedule/gate_state.h"

#define WAIT_STEP G_TIME_SPAN_SECOND

/* A GateState for each of the subject's partitions. */
static GPtrArray *read_gates(const Subject *subject, Store *store, GError **error)
{
    g_autoptr(GPtrArray) gates = g_ptr_array_new_with_free_func((GDestroyNotify)gate_state_free);
    for (guint i = 0; i < subject->partitions->len; i++) {
        const TrackedPartition tracked = tracked_partition(subject->config, store, subject->signals, subject->table,
                                                           g_array_index(subject->partitions, Partition, i));
        GateState *gate = gate_state_read(&tracked, error);
        if (!gate)
            return NULL;
        g_ptr_array_add(gates, gate);
    }
    return g_steal_pointer(&gates);
}

static ExitStatus status_of(const GateState *state, Severity fail_on)
{
    const Gate *gate = &state->gate;
    if (gate->accepted)
        return EXIT_PASSED;
    const ExitStatus status = outcome_status_of(gate->status, gate->severity, fail_on);
    return status == EXIT_PASSED && gate->is_partial ? EXIT_NOT_READY : status;
}

static ExitStatus status_of_all(const GPtrArray *gates, Severity fail_on)
{
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < gates->len; i++)
        status = outcome_worse(status, status_of(gates->pdata[i], fail_on));
    return status;
}

static void print_json(const GPtrArray *gates, Severity fail_on)
{
    json_t *tables = json_array();
    for (guint i = 0; i < gates->len; i++) {
        const GateState *gate = gates->pdata[i];
        json_t *object = gate_state_to_json(gate);
        json_object_set_new(object, "open", json_boolean(status_of(gate, fail_on) == EXIT_PASSED));
        json_object_update_new(object, gate_explain_json(gate));
        json_array_append_new(tables, object);
    }
    command_print_json(json_pack("{sb so}", "open", status_of_all(gates, fail_on) == EXIT_PASSED, "tables", tables));
}

static void print_text(const GPtrArray *gates, Severity fail_on)
{
    for (guint i = 0; i < gates->len; i++) {
        const GateState *state = gates->pdata[i];
        const bool open = status_of(state, fail_on) == EXIT_PASSED;
        g_autofree char *why = gate_explain(state);
        char label[PARTITION_LABEL_SIZE];
        terminal_print(stdout, STYLE_PLAIN, "%s %s: ", state->tracked.table->spec.id,
                       partition_label(state->tracked.partition, label));
        terminal_print(stdout, open ? STYLE_GOOD : STYLE_BAD, "%s", open ? "open" : "closed");
        terminal_print(stdout, STYLE_PLAIN, " (%s; %s)\n", summary_word(state->gate.status, state->gate.severity), why);
    }
}

static ExitStatus gate(const Invocation *call, GError **error)
{
    GTimeSpan wait = 0;
    Severity fail_on = SEVERITY_WARNING;
    if (!option_duration(call, "wait", &wait, error) || !option_severity(call, "fail-on", &fail_on, error))
        return EXIT_ERROR;
    g_autoptr(Subject) subject = subject_load(call, NEEDS_SIGNALS, true, error);
    g_autoptr(Store) store = subject ? store_open(subject->config->history, error) : NULL;
    for (int64_t until = g_get_monotonic_time() + wait; store;) {
        g_autoptr(GPtrArray) gates = read_gates(subject, store, error);
        if (!gates)
            break;
        ExitStatus status = status_of_all(gates, fail_on);
        GTimeSpan left = until - g_get_monotonic_time();
        if (status != EXIT_NOT_READY || left <= 0) {
            (call->json ? print_json : print_text)(gates, fail_on);
            return status;
        }
        if (!interrupt_sleep(MIN(left, WAIT_STEP), error))
            break;
    }
    return EXIT_ERROR;
}

static ExitStatus accept_partition(const Invocation *call, GError **error)
{
    g_autofree char *reason = option_given(call, "reason") ? g_utf8_make_valid(option_text(call, "reason"), -1) : NULL;
    if (!reason || !*g_strstrip(reason)) {
        error_set(error, ERROR_USAGE, "accept needs --reason, which is kept in the history");
        return EXIT_ERROR;
    }
    g_autoptr(Subject) subject = subject_load(call, NEEDS_SIGNALS, true, error);
    g_autoptr(Store) store = subject ? store_open(subject->config->history, error) : NULL;
    g_autoptr(GPtrArray) before = store ? read_gates(subject, store, error) : NULL;
    g_autofree char *person = command_person(call);
    if (!before || !gate_states_accept(before, &(AcceptanceNote){.person = person, .reason = reason}, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) after = read_gates(subject, store, error);
    if (!after)
        return EXIT_ERROR;
    (call->json ? print_json : print_text)(after, SEVERITY_WARNING);
    return EXIT_PASSED;
}

const Command command_gate = {
    .name = "gate",
    .arguments = "TABLE --date D",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Ask whether a partition may be used: exit 0 if so, 75 if it is not ready",
    .examples = "  odsrecon gate orders --date yesterday --wait 30m && build-report\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"wait", "DURATION", "Wait this long for a verdict"},
            {"fail-on", "SEVERITY", "Stay closed from minor, warning or critical; default warning"},
            {0},
        },
    .run = gate,
};

const Command command_accept = {
    .name = "accept",
    .arguments = "TABLE --date D --reason TEXT",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Open the gate despite what it shows now, until the next sync or a new finding",
    .examples = "  odsrecon accept orders --date 2026-12-24 --reason 'test orders, removed on purpose'\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"reason", "TEXT", "Why; it is kept in the history"},
            {"by", "NAME", "Who accepts it; default your login"},
            {0},
        },
    .run = accept_partition,
};
