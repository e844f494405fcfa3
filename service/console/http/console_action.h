/* Runs an action for a request, from the API or from a form. */
#pragma once

#include "service/actions/action.h"
#include "service/console/http/console_response.h"

/*
 * The action's JSON. It is done in the name of the request's user; an option `by` is kept beside that name. A failure
 * sets the response's status, and its error names options as members. `options` is as in ActionCall.
 */
json_t *console_action_run(const ConsoleRequest *request, ActionFunction action, const char *table, GHashTable *options,
                           ConsoleResponse *response, GError **error);

HttpStatus console_action_status(ActionFailure failure);
