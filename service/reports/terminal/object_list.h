/* A migration's objects for people, on standard output. */
#pragma once

#include "checks/model/object_result.h"

/* What does not match, with the statements that would fix it. With `everything`, matches too, at any length. */
void object_list_print(const GPtrArray *objects, bool everything);

/* "objects: 2 missing, 1 not compared, 11 match" */
char *object_list_totals(const GPtrArray *objects);
