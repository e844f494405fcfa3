/* Asks tick for a check, and shuts the gate until it has been made. */
#pragma once

#include "service/actions/action.h"

/*
 * Options: `date`, `reason`. All of the partitions are asked for, or none. Gives {checks}: each has `due`, which is
 * false while it must wait for its sync to signal success, and what its gate is `waiting_for`.
 */
json_t *action_check(ActionCall *call, GError **error);
