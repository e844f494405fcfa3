/* Why a gate is open or closed, from the check that decides it. */
#pragma once

#include "service/schedule/gate_state.h"

/* For people. */
char *gate_explain(const GateState *gate);

/* {detail, broken_rules}: that text, and the deciding check's broken rules, with no row's value. */
json_t *gate_explain_json(const GateState *gate);
