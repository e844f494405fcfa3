/* Opens a table's gates in spite of what they show. */
#pragma once

#include "service/actions/action.h"

/* Options: `date`, `reason`, and `seen`, the gate_state_version() that the person saw. Gives the gates as they then
 * are. */
json_t *action_accept(ActionCall *call, GError **error);
