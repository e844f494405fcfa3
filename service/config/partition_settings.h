/* A table's `partition`. */
#pragma once

#include "service/config/table_settings.h"

extern const Setting partition_settings[];

/* Replaces the PartitionSettings whole: a column's name, a group, or false for none. */
void partition_settings_read(SettingsReader *reader, const config_setting_t *node, void *field);
