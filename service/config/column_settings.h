/* A table's `columns`: its column rules. */
#pragma once

#include "service/config/setting.h"

extern const Setting column_rule_settings[];

/* Puts the rules before those that the GArray has from `defaults`, so that the table's own win. */
void column_rules_read(SettingsReader *reader, const config_setting_t *node, void *field);

MUST_CHECK bool setting_check_threshold(const char *text, GError **error);
