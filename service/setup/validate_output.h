/* What `validate` prints. `items` are ValidationItem. */
#pragma once

#include "checks/model/result_json.h"

guint validation_count_problems(const GPtrArray *items);
void validation_print(const GPtrArray *items);
json_t *validation_json(const GPtrArray *items);
