/* The page's section on a migration's objects. */
#pragma once

#include "checks/model/object_result.h"
#include "common/json_util.h"

/* For objects.html: a count by kind and status, and a list for each status, with the problems first. */
json_t *report_objects_values(const GPtrArray *objects);

/* How many are missing or differ. `objects` may be NULL. */
guint report_count_faulty_objects(const GPtrArray *objects);
