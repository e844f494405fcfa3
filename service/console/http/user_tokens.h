/* Finds whose a token is. */
#pragma once

#include "service/console/http/console_response.h"
#include "service/console/http/fingerprint.h"

/* NULL if it is nobody's. The time taken depends only on the config. */
const ConsoleUser *user_with_token(const ConsoleSettings *console, Fingerprint token);

/* Sets the request's `user`, or refuses with 401 or, past the limit of token_limit.h, with 429. */
MUST_CHECK bool user_authenticate(ConsoleRequest *request, ConsoleResponse *response, const char *token,
                                  GError **error);

/* After a wait, in which the config may have changed: sets `user` as it now is, or refuses with 401. */
MUST_CHECK bool user_authenticate_again(ConsoleRequest *request, ConsoleResponse *response, GError **error);
