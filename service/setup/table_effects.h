/* Which of a table's settings its other settings leave without effect. Nothing here connects. */
#pragma once

#include "service/setup/setting_uses.h"

void table_effects_count(SettingUses *uses, const Config *config, const TableConfig *entry);
