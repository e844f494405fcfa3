/* The objects of a `diff --migration`. */
#pragma once

#include "checks/objects/object_diff.h"
#include "service/setup/diff.h"

/* Fills in diff->objects. `common` has the settings and connections of every table, and `pairs` their TablePair. */
void diff_objects_run(const DiffRequest *diff, const TableSpec *common, const GPtrArray *pairs, GPtrArray *notes);
