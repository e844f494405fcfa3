/* The tables that only the target has, when `diff` compares whole databases. */
#pragma once

#include "checks/model/spec.h"
#include "common/error.h"

/* CatalogEntry: the target's tables that none of `specs` pairs with. With a --target-table, only those that fit it. */
GPtrArray *target_only_find(const TableSpec *common, const GPtrArray *specs, char *const *ignored, GError **error);

/* Adds a TableResult for each under --schema exact, and else notes. */
void target_only_report(const GPtrArray *entries, const TableSpec *common, GPtrArray *results, GPtrArray *notes);
