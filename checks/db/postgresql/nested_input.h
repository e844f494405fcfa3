/* Arrays, rows and hstores are read as JSON. This writes one back, which json_to_record() cannot before version 10. */
#pragma once

#include "checks/db/type.h"

/*
 * The text that the type's input function takes. NULL if `json` is not what to_json() gives for such a type, with or
 * without JSON_BOUNDS.
 */
GString *postgresql_nested_input(const DbType *type, const char *json, size_t length);
