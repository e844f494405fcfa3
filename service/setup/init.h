/* Looks at two databases, and proposes a config for them. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"

/* The text of the config. `passwords` are as they were typed, or NULL. */
char *init_propose_config(const ConnectionSpec specs[SIDES], const char *const passwords[SIDES], GError **error);
