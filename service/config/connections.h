/* The `connections` section. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"
#include "service/config/setting.h"

/* Of a ConnectionSpec. */
extern const Setting connection_settings[];

/* Adds a DbPool for each member that has no problem. */
void connections_read(SettingsReader *reader, const config_setting_t *node, GTimeZone *zone, GPtrArray *connections);

/* The default settings for a source and a target that the command line gives as URLs. Their zone is left NULL. */
MUST_CHECK bool connections_from_urls(char *const urls[SIDES], ConnectionSpec specs[SIDES], GError **error);
