/* `gate` and `accept`. */
#include "checks/model/result_json.h"
#include "common/interrupt.h"
#include "service/alerts/alerts.h"
#include "service/commands/outcome.h"
#include "service/commands/subject.h"
#include "service/reports/terminal/summary.h"
#include "service/schedule/gate_state.h"

#define WAIT_STEP G_TIME_SPAN_SECOND

/* A GateState for each of the subject's partitions. */
static GPtrArray *read_gates(const Subject *subject, Store *store, GError **error)
{
    g_autoptr(GPtrArray) gates = g_ptr_array_new_with_free_func((GDestroyNotify)gate_state_free);
    for (guint i = 0; i < subject->partitions->len; i++) {
        Partition partition = g_array_index(subject->partitions, Partition, i);
        Signal signal;
        GateState *gate = subject_signal(subject, partition, &signal, error)
                              ? gate_state_read(store, subject->table, partition, &signal, error)
                              : NULL;
        if (!gate)
            return NULL;
        g_ptr_array_add(gates, gate);
    }
    return g_steal_pointer(&gates);
}

static ExitStatus status_of(const GateState *gate, Severity fail_on)
{
    return gate->accepted_by ? EXIT_PASSED : outcome_status_of(gate->status, gate->severity, fail_on);
}

static ExitStatus status_of_all(const GPtrArray *gates, Severity fail_on)
{
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < gates->len; i++)
        status = outcome_worse(status, status_of(gates->pdata[i], fail_on));
    return status;
}

static char *explain(Store *store, const GateState *gate)
{
    if (gate->accepted_by)
        return g_strdup_printf("accepted by %s: %s", gate->accepted_by, gate->accepted_reason);
    if (gate->signal.status == SIGNAL_INVALID)
        return g_strconcat("the signal is not valid: ", gate->signal.problem, NULL);
    if (gate->waiting_for)
        return g_strdup(gate->waiting_for);
    g_autoptr(TableResult) result = results_load(store, gate->state.check_id, NULL);
    if (result && (result->error || result->findings->len))
        return g_strdup(result->error ? result->error : result->findings->pdata[0]);
    return g_strconcat("at ", level_name(gate->state.level), NULL);
}

static void print_gates(const Invocation *call, const Subject *subject, Store *store, const GPtrArray *gates,
                        Severity fail_on)
{
    g_autoptr(json_t) tables = json_array();
    for (guint i = 0; i < gates->len; i++) {
        const GateState *gate = gates->pdata[i];
        Partition partition = g_array_index(subject->partitions, Partition, i);
        bool open = status_of(gate, fail_on) == EXIT_PASSED;
        g_autofree char *why = explain(store, gate);
        json_t *object = gate_state_to_json(gate, subject->table, partition);
        json_object_update_new(object, json_pack("{sb ss}", "open", open, "detail", why));
        json_array_append_new(tables, object);
        if (call->json)
            continue;
        char label[PARTITION_LABEL_SIZE];
        terminal_print(stdout, STYLE_PLAIN, "%s %s: ", subject->table->spec.id, partition_label(partition, label));
        terminal_print(stdout, open ? STYLE_GOOD : STYLE_BAD, "%s", open ? "open" : "closed");
        terminal_print(stdout, STYLE_PLAIN, " (%s; %s)\n", summary_word(gate->status, gate->severity), why);
    }
    if (call->json)
        command_print_json(
            json_pack("{sb sO}", "open", status_of_all(gates, fail_on) == EXIT_PASSED, "tables", tables));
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
            print_gates(call, subject, store, gates, fail_on);
            return status;
        }
        if (!interrupt_sleep(MIN(left, WAIT_STEP), error))
            break;
    }
    return EXIT_ERROR;
}

typedef struct {
    const Subject *subject;
    const GPtrArray *gates;
    const char *person;
    const char *reason;
} Acceptance;

static bool write_acceptance(Store *store, void *context, GError **error)
{
    const Acceptance *acceptance = context;
    const Subject *subject = acceptance->subject;
    for (guint i = 0; i < subject->partitions->len; i++) {
        Partition partition = g_array_index(subject->partitions, Partition, i);
        const GateState *gate = acceptance->gates->pdata[i];
        char label[PARTITION_LABEL_SIZE];
        if (!gate_state_accept(store, subject->table, partition, &gate->signal, acceptance->person, acceptance->reason,
                               error) ||
            !alerts_record_acceptance(store, subject->table->spec.id, partition_label(partition, label),
                                      acceptance->person, error))
            return false;
    }
    return true;
}

static bool publish_all(const Subject *subject, Store *store, const GPtrArray *gates, GError **error)
{
    for (guint i = 0; subject->signals && i < gates->len; i++)
        if (!gate_state_publish(store, subject->signals, subject->table,
                                g_array_index(subject->partitions, Partition, i),
                                &((const GateState *)gates->pdata[i])->signal, error))
            return FAIL_WITHIN(error, "it is accepted, but Redis does not say so yet: ");
    return true;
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
    if (!before || !store_transact(store, write_acceptance, &(Acceptance){subject, before, person, reason}, error) ||
        !publish_all(subject, store, before, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) after = read_gates(subject, store, error);
    if (!after)
        return EXIT_ERROR;
    print_gates(call, subject, store, after, SEVERITY_WARNING);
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
    .summary = "Open the gate despite the verdict, until the next sync",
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
