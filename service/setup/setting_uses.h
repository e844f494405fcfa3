/*
 * Counts where the settings of a config have an effect. One in `defaults` or in a glob's entry reaches many tables, and
 * deserves a warning only if it has an effect on none. Thread-safe.
 */
#pragma once

#include "service/config/config.h"

typedef struct SettingUses SettingUses;

SettingUses *setting_uses_new(const Config *config);
void setting_uses_free(SettingUses *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingUses, setting_uses_free)

/* Counts one use of `node`, which may be NULL. `why_not` is NULL if it has an effect there, or if that is not known. */
void setting_uses_add(SettingUses *uses, const config_setting_t *node, const char *why_not);

/* Counts `node`, which may be NULL, and all below it as having an effect. */
void setting_uses_excuse(SettingUses *uses, const config_setting_t *node);

/* The node that gives the table a setting such as "thresholds.sums": its own, a profile's, or the default. */
const config_setting_t *setting_uses_node(const SettingUses *uses, const TableConfig *table, const char *path);

/* Adds "FILE:LINE: setting: has no effect: why" for each that was counted and never had one. */
void setting_uses_warn(const SettingUses *uses, GPtrArray *warnings);

/* The node at a dotted path below `group`, which may be NULL; or NULL. */
const config_setting_t *setting_below(const config_setting_t *group, const char *path);
