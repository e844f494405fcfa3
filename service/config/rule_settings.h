/* The `rules` setting. */
#pragma once

#include "checks/model/rule.h"
#include "service/config/setting.h"

extern const Setting rule_settings[];

/* For Setting.read, with a GArray of Rule. The rules are added to those that it has. */
void rules_read(SettingsReader *reader, const config_setting_t *node, void *field);
