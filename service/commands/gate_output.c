#include "service/commands/gate_output.h"

#include "service/commands/gate_selection.h"
#include "service/commands/outcome.h"
#include "service/reports/gate_explanation.h"
#include "service/reports/terminal/summary.h"

static ExitStatus status_of(const GateState *state, Severity fail_on)
{
    const Gate *gate = &state->gate;
    if (gate->accepted)
        return EXIT_PASSED;
    const ExitStatus status = outcome_status_of(gate->status, gate->severity, fail_on);
    return status == EXIT_PASSED && gate->is_partial ? EXIT_NOT_READY : status;
}

static guint count_absent(const GateAnswer *answer)
{
    return answer->absent ? answer->absent->len : 0;
}

static Status status_of_absent(const GateChoice *choice)
{
    return choice->may_come ? STATUS_WAITING : STATUS_ERROR;
}

ExitStatus gate_answer_status(const GateAnswer *answer)
{
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < answer->gates->len; i++)
        status = outcome_worse(status, status_of(answer->gates->pdata[i], answer->fail_on));
    for (guint i = 0; i < count_absent(answer); i++)
        status = outcome_worse(
            status, outcome_status_of(status_of_absent(answer->absent->pdata[i]), SEVERITY_NONE, answer->fail_on));
    return status;
}

/* With the members of a table's gate. */
static json_t *absent_json(const GateChoice *choice, const char *partition)
{
    return json_pack("{ss ss ss ss sn sn sn ss? sb sn sn sn sn sb ss s[] s[]}", "table", choice->name, "partition",
                     partition, "status", status_name(status_of_absent(choice)), "severity",
                     severity_name(SEVERITY_NONE), "level", "checked_at", "sync_id", "waiting_for",
                     choice->may_come ? choice->reason : NULL, "accepted", false, "accepted_by", "accepted_reason",
                     "accepted_what", "in_flight_share", "open", false, "detail", choice->reason, "broken_rules",
                     "waivers");
}

static void print_json(const GateAnswer *answer)
{
    json_t *tables = json_array();
    for (guint i = 0; i < answer->gates->len; i++) {
        const GateState *gate = answer->gates->pdata[i];
        json_t *object = gate_state_to_json(gate);
        json_object_set_new(object, "open", json_boolean(status_of(gate, answer->fail_on) == EXIT_PASSED));
        json_object_update_new(object, gate_explain_json(gate));
        json_array_append_new(tables, object);
    }
    char label[PARTITION_LABEL_SIZE];
    for (guint i = 0; i < count_absent(answer); i++)
        json_array_append_new(tables, absent_json(answer->absent->pdata[i], partition_label(answer->partition, label)));
    command_print_json(json_pack("{sb so}", "open", gate_answer_status(answer) == EXIT_PASSED, "tables", tables));
}

static void print_line(const char *id, Partition partition, bool open, const char *word, const char *why)
{
    char label[PARTITION_LABEL_SIZE];
    terminal_print(stdout, STYLE_PLAIN, "%s %s: ", id, partition_label(partition, label));
    terminal_print(stdout, open ? STYLE_GOOD : STYLE_BAD, "%s", open ? "open" : "closed");
    terminal_print(stdout, STYLE_PLAIN, " (%s; %s)\n", word, why);
}

static void print_text(const GateAnswer *answer)
{
    const GPtrArray *gates = answer->gates;
    guint opened = 0;
    bool several = count_absent(answer) > 0;
    for (guint i = 0; i < gates->len; i++) {
        const GateState *state = gates->pdata[i];
        const bool open = status_of(state, answer->fail_on) == EXIT_PASSED;
        g_autofree char *why = gate_explain(state);
        print_line(state->tracked.table->spec.id, state->tracked.partition, open,
                   summary_word(state->gate.status, state->gate.severity), why);
        opened += open;
        several = several || state->tracked.table != ((const GateState *)gates->pdata[0])->tracked.table;
    }
    for (guint i = 0; i < count_absent(answer); i++) {
        const GateChoice *choice = answer->absent->pdata[i];
        print_line(choice->name, answer->partition, false, summary_word(status_of_absent(choice), SEVERITY_NONE),
                   choice->reason);
    }
    const guint total = gates->len + count_absent(answer);
    if (several && total > 1)
        terminal_print(stdout, STYLE_BOLD, "\n%u open, %u closed\n", opened, total - opened);
}

void gate_answer_print(const GateAnswer *answer, bool json)
{
    (json ? print_json : print_text)(answer);
}
