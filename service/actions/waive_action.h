/* Adds, ends and lists a table's waivers. */
#pragma once

#include "service/actions/action.h"

/*
 * Options: one of `column`, `key` and `rule`, each as often as wanted; `for`; `reason`. Gives {waivers}, with their
 * keys. A `for` of 0 ends them, and the reply then has `partitions_to_check` too.
 */
json_t *action_waive(ActionCall *call, GError **error);

/* {waivers}: those in force, with their keys. The call's `table` is NULL for all tables'. */
json_t *action_list_waivers(ActionCall *call, GError **error);
