/* What `gate` and `accept` print. */
#pragma once

#include "service/actions/gate_answer.h"
#include "service/commands/command.h"

void gate_answer_print(const GateAnswer *answer, bool json);

/* The line of one of the `tables` of gate_answer_json(). */
void gate_json_print(const json_t *gate);
