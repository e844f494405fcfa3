/* A connection as a config states it: with no secret in it, and with absolute paths. */
#pragma once

#include "service/setup/init_request.h"

/* Appends the settings of a connection, with a ${…} in place of each secret, and adds those names to `variables`. */
void init_write_connection(GString *out, const InitConnection *connection, GPtrArray *variables);
