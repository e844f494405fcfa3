/* Takes on the open incidents that a pattern matches. */
#pragma once

#include "service/actions/action.h"

/*
 * Options: `date`, `reason`, and the switch `close`. With `incident`, only the open incident of that id is meant,
 * whatever the call's table.
 */
json_t *action_ack(ActionCall *call, GError **error);
