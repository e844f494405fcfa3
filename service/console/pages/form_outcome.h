/* What came of the form that the user has just sent. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/schedule/gate_state.h"

/*
 * ?done= only picks a kind of action. The words come from the log of actions and from `gate`, which may be NULL, so no
 * link can make a page claim anything. JSON's null if the user has lately done no such thing; NULL if the history
 * failed.
 */
json_t *form_outcome_json(const ConsoleRequest *request, const char *table, const char *partition,
                          const GateState *gate, GError **error);
