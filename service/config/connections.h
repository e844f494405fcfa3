/* The `connections` section. */
#pragma once

#include "checks/db/pool.h"
#include "service/config/setting.h"

/* Of a ConnectionSpec. */
extern const Setting connection_settings[];

/* Adds a DbPool for each member that has no problem. */
void connections_read(SettingsReader *reader, const config_setting_t *node, GTimeZone *zone, GPtrArray *connections);
