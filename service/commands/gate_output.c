#include "service/commands/gate_output.h"

#include "common/json_util.h"
#include "service/reports/gate_explanation.h"
#include "service/reports/terminal/summary.h"

static void print_line(const char *id, const char *label, bool open, const char *word, const char *why)
{
    terminal_print(stdout, STYLE_PLAIN, "%s %s: ", id, label);
    terminal_print(stdout, open ? STYLE_GOOD : STYLE_BAD, "%s", open ? "open" : "closed");
    terminal_print(stdout, STYLE_PLAIN, " (%s; %s)\n", word, why);
}

static void print_text(const GateAnswer *answer)
{
    const GPtrArray *gates = answer->gates;
    char label[PARTITION_LABEL_SIZE];
    guint opened = 0;
    bool several = answer->absent->len > 0;
    for (guint i = 0; i < gates->len; i++) {
        const GateState *state = gates->pdata[i];
        const bool open = gate_is_open(state, answer->fail_on);
        g_autofree char *why = gate_explain(state);
        print_line(state->tracked.table->spec.id, partition_label(state->tracked.partition, label), open,
                   summary_word(state->gate.status, state->gate.severity), why);
        opened += open;
        several = several || state->tracked.table != ((const GateState *)gates->pdata[0])->tracked.table;
    }
    for (guint i = 0; i < answer->absent->len; i++) {
        const GateChoice *choice = answer->absent->pdata[i];
        print_line(choice->name, partition_label(answer->partition, label), false,
                   summary_word(gate_choice_status(choice), SEVERITY_NONE), choice->reason);
    }
    const guint total = gates->len + answer->absent->len;
    if (several && total > 1)
        terminal_print(stdout, STYLE_BOLD, "\n%u open, %u closed\n", opened, total - opened);
}

void gate_answer_print(const GateAnswer *answer, bool json)
{
    if (json)
        command_print_json(gate_answer_json(answer));
    else
        print_text(answer);
}

void gate_json_print(const json_t *gate)
{
    Status status = STATUS_ERROR;
    Severity severity = SEVERITY_NONE;
    status_parse(json_text_member(gate, "status"), &status);
    severity_parse(json_text_member(gate, "severity"), &severity);
    print_line(json_text_member(gate, "table"), json_text_member(gate, "partition"),
               json_is_true(json_object_get(gate, "open")), summary_word(status, severity),
               json_text_member(gate, "detail"));
}
