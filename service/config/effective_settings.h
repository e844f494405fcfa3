/*
 * A table's settings once the defaults and its profiles are applied, for people. A value with ${…} in it is given as
 * it was written, and a secret as ***. So is SQL, which may name a row, unless `with_sql`.
 */
#pragma once

#include "service/config/config.h"

#include <jansson.h>

/*
 * An object of the settings that are `written` and of those that have their `built_in` default, in the order of
 * table_settings, less the rules. Each has a `name` and `values`. A value has its `text`, the name of the
 * `profile` that gives it, and whether it is `from_defaults`.
 */
json_t *effective_settings_json(const Config *config, const TableConfig *table, bool with_sql);

/* As table_side_text(). */
char *effective_side_text(const Config *config, const TableConfig *table, Side side);

/* A value as above for each of the table's rules, in their order. Its text leaves out `name` and `severity`. */
json_t *effective_rules_json(const Config *config, const TableConfig *table, bool with_sql);
