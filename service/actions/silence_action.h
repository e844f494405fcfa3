/* Holds back the alerts that a pattern matches. */
#pragma once

#include "service/actions/action.h"

/* Options: `for`, `date`, `reason`. */
json_t *action_silence(ActionCall *call, GError **error);
