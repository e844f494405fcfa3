/*
 * The target's partition and filter, as a script can state them. A script runs in SQLite's own shell, which lacks the
 * functions of time_functions.h. So a column that they select is compared with the values that it holds.
 */
#pragma once

#include "checks/match/fetched_row.h"
#include "checks/scan/resource_budget.h"

typedef struct ScriptScope ScriptScope;

ScriptScope *script_scope_new(ResourceBudget *budget, const Relation *target, GError **error);
void script_scope_free(ScriptScope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScriptScope, script_scope_free)

/*
 * As relation_append_scope(), for a statement on the target's `row`, or on any row if that is NULL. Returns NULL, or
 * why it cannot, which the caller frees.
 */
char *script_scope_append(const ScriptScope *scope, const Row *row, Sql *conditions);
