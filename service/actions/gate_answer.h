/* What `gate` answers, as a command and through the API. */
#pragma once

#include "service/actions/exit_status.h"
#include "service/actions/gate_selection.h"
#include "service/schedule/gate_state.h"

/* Everything in it is borrowed. */
typedef struct {
    const Config *config;
    Store *store;
    Signals *signals; /* or NULL */
    bool read_only;   /* a new signal counts, but is neither stamped nor stored */
} GateSources;

typedef struct {
    char *const *patterns; /* ids and globs; one or more, and then NULL */
    DateRange range;
    Severity fail_on;
} GateQuestion;

typedef struct {
    GPtrArray *gates;    /* GateState */
    GPtrArray *absent;   /* GateChoice: those that have no table */
    Partition partition; /* that is shown for those */
    Severity fail_on;
    GateSelection *selection; /* that both arrays point into; or NULL */
} GateAnswer;

/* Reads each gate once. The answer borrows what `sources` does. */
GateAnswer *gate_ask(const GateSources *sources, const GateQuestion *question, GError **error);

/* The same for one or more Partition of a table, which it borrows too. A warning closes them. */
GateAnswer *gate_ask_table(const GateSources *sources, const TableConfig *table, const GArray *partitions,
                           GError **error);

void gate_answer_free(GateAnswer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateAnswer, gate_answer_free)

bool gate_is_open(const GateState *gate, Severity fail_on);

/* The worst of them all. */
ExitStatus gate_answer_status(const GateAnswer *answer);

/* As `gate --format json` prints it. It reads the deciding checks from the history. */
json_t *gate_answer_json(const GateAnswer *answer);
