/* The `connections` section. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"
#include "service/config/config.h"

/* Of a ConnectionSpec. */
extern const Setting connection_settings[];

/* Adds each to config->connections, or else to config->broken_connections. */
void connections_read(Config *config);

/* Whether a table's `source` or `target`, which may be a glob, means the connection of that name. */
bool connection_is_named(const char *pattern, const char *name);

/* The default settings for a source and a target that the command line gives as URLs. Their zone is left NULL. */
MUST_CHECK bool connections_from_urls(char *const urls[SIDES], ConnectionSpec specs[SIDES], GError **error);
