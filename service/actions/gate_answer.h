/* What `gate` answers, as a command and through the API. */
#pragma once

#include "service/actions/exit_status.h"
#include "service/actions/gate_selection.h"
#include "service/schedule/gate_state.h"

#define GATE_WAIT_STEP G_TIME_SPAN_SECOND

typedef struct {
    GPtrArray *gates;    /* GateState */
    GPtrArray *absent;   /* GateChoice: those that have no table */
    Partition partition; /* that is shown for those */
    Severity fail_on;
    GateSelection *selection; /* that both arrays point into; or NULL */
} GateAnswer;

/* Reads each gate once. The answer borrows what `sources` does. `failure` is as for gate_selection_new(). */
GateAnswer *gate_ask(const GateSources *sources, const GateQuestion *question, ActionFailure *failure, GError **error);

/* The same for one or more Partition of a table, which it borrows too. A warning closes them. */
GateAnswer *gate_ask_table(const GateSources *sources, const TableConfig *table, const GArray *partitions,
                           GError **error);

void gate_answer_free(GateAnswer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateAnswer, gate_answer_free)

bool gate_is_open(const GateState *gate, Severity fail_on);

/* The worst of them all. */
ExitStatus gate_answer_status(const GateAnswer *answer);

/* How long a wait rests after a round of readings that took `spent`. It is at least GATE_WAIT_STEP. */
GTimeSpan gate_rest_after(GTimeSpan spent);

/* gate_state_to_json()'s members and `open`, where there is no state to read: an error, unless it is `waiting_for`. */
json_t *gate_closed_json(const char *table, const char *partition, const char *waiting_for);

/* As `gate --format json` prints it. It reads the deciding checks from the history. */
json_t *gate_answer_json(const GateAnswer *answer);
