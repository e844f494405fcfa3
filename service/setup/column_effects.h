/* Which of a table's settings its columns leave without effect. */
#pragma once

#include "checks/model/request.h"
#include "service/setup/setting_uses.h"

/* Describes both sides if the table has such settings. `request` is NULL if they cannot be reached. */
void column_effects_count(SettingUses *uses, const TableConfig *table, const CheckRequest *request);
