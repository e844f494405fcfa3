/* What `gate` and `accept` answer. */
#pragma once

#include "service/commands/command.h"
#include "service/schedule/gate_state.h"

typedef struct {
    const GPtrArray *gates;  /* GateState */
    const GPtrArray *absent; /* GateChoice: those that have no table; or NULL */
    Partition partition;     /* that is shown for those */
    Severity fail_on;
} GateAnswer;

/* The worst of them all. */
ExitStatus gate_answer_status(const GateAnswer *answer);
void gate_answer_print(const GateAnswer *answer, bool json);
