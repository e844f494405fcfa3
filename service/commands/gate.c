/* `gate` and `accept`. */
#include "common/interrupt.h"
#include "service/commands/gate_output.h"
#include "service/commands/gate_selection.h"
#include "service/commands/subject.h"

#define WAIT_STEP G_TIME_SPAN_SECOND

/* Asking about many gates takes a while, so a wait rests at least this many times as long between two rounds. */
enum { REST_FACTOR = 4 };

typedef struct {
    const Config *config;
    Store *store;
    Signals *signals; /* or NULL */
} GateSources;

/* Adds a GateState for each partition. */
static bool read_gates(const GateSources *sources, const TableConfig *table, const GArray *partitions, GPtrArray *gates,
                       GError **error)
{
    for (guint i = 0; i < partitions->len; i++) {
        const TrackedPartition tracked = tracked_partition(sources->config, sources->store, sources->signals, table,
                                                           g_array_index(partitions, Partition, i));
        GateState *gate = gate_state_read(&tracked, error);
        if (!gate)
            return false;
        g_ptr_array_add(gates, gate);
    }
    return true;
}

static GPtrArray *gates_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)gate_state_free);
}

/* Prints the gates, and sets `*answered`, unless it is worth asking again before `until`. */
static ExitStatus ask_gates(const Invocation *call, const GateSources *sources, DateRange range, Severity fail_on,
                            int64_t until, bool *answered, GError **error)
{
    g_autoptr(GateSelection) selection =
        gate_selection_new(sources->config, sources->store, sources->signals, call->arguments, range, error);
    if (!selection)
        return EXIT_ERROR;
    g_autoptr(GPtrArray) gates = gates_new();
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint i = 0; i < selection->choices->len; i++) {
        GateChoice *choice = selection->choices->pdata[i];
        if (!choice->table)
            g_ptr_array_add(absent, choice);
        else if (!read_gates(sources, choice->table, choice->partitions, gates, error))
            return EXIT_ERROR;
    }
    const GateAnswer answer = {.gates = gates, .absent = absent, .partition = range.last, .fail_on = fail_on};
    const ExitStatus status = gate_answer_status(&answer);
    *answered = status != EXIT_NOT_READY || g_get_monotonic_time() >= until;
    if (*answered)
        gate_answer_print(&answer, call->json);
    return status;
}

static ExitStatus gate(const Invocation *call, GError **error)
{
    GTimeSpan wait = 0;
    Severity fail_on = SEVERITY_WARNING;
    if (!option_duration(call, "wait", &wait, error) || !option_severity(call, "fail-on", &fail_on, error))
        return EXIT_ERROR;
    g_autoptr(Config) config = subject_require_date(call, error) ? command_config(call, NEEDS_SIGNALS, error) : NULL;
    DateRange range;
    if (!config || !dates_parse(option_text(call, "date"), config->timezone, &range, error))
        return EXIT_ERROR;
    g_autoptr(Signals) signals = signals_new(config);
    g_autoptr(Store) store = store_open(config->history, error);
    const GateSources sources = {.config = config, .store = store, .signals = signals};
    for (const int64_t until = g_get_monotonic_time() + wait; store;) {
        const int64_t began = g_get_monotonic_time();
        bool answered = true;
        const ExitStatus status = ask_gates(call, &sources, range, fail_on, until, &answered, error);
        if (answered)
            return status;
        const int64_t now = g_get_monotonic_time();
        if (!interrupt_sleep(CLAMP(until - now, 0, MAX(WAIT_STEP, REST_FACTOR * (now - began))), error))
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
    if (!store)
        return EXIT_ERROR;
    const GateSources sources = {.config = subject->config, .store = store, .signals = subject->signals};
    g_autoptr(GPtrArray) before = gates_new();
    g_autofree char *person = command_person(call);
    if (!read_gates(&sources, subject->table, subject->partitions, before, error) ||
        !gate_states_accept(before, &(AcceptanceNote){.person = person, .reason = reason}, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) after = gates_new();
    if (!read_gates(&sources, subject->table, subject->partitions, after, error))
        return EXIT_ERROR;
    gate_answer_print(&(GateAnswer){.gates = after, .fail_on = SEVERITY_WARNING}, call->json);
    return EXIT_PASSED;
}

const Command command_gate = {
    .name = "gate",
    .arguments = "TABLE… --date D",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .summary = "Ask whether a partition of some tables may be used: exit 0 if so, 75 if it is not ready",
    .examples = "  odsrecon gate orders --date yesterday --wait 30m && build-report\n"
                "  odsrecon gate orders payments 'dim_*' --date yesterday\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"wait", "DURATION", "Wait this long, in all, for the verdicts"},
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
