/* Looks at two databases, and proposes a config for them. */
#pragma once

#include "service/setup/init_request.h"

/* The text of the config. `passwords` are as they were typed, or NULL. */
char *init_propose_config(const ConnectionSpec specs[SIDES], const char *const passwords[SIDES], GError **error);

/* The same for any request. A pair that cannot be reached or described is listed as left out. */
char *init_propose_request(const InitRequest *request, GError **error);
