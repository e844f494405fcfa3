/* Which settings outside `tables` have no effect: those of connections, of channels, and of the top level. */
#pragma once

#include "service/config/tables.h"
#include "service/setup/setting_uses.h"

/* Connects to nothing. `tables` is NULL unless every table of the config is known. */
void config_effects_count(SettingUses *uses, const Config *config, const TableSet *tables);
