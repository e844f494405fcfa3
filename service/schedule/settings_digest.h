/* Tells whether two checks of a table were made under the same settings and waivers. */
#pragma once

#include "checks/model/waiver.h"
#include "service/config/table_settings.h"

/* Of all that can change a verdict, wherever it was set. `waivers` are those in force, and may be other tables' too. */
char *settings_digest(const TableConfig *table, const GPtrArray *waivers);
