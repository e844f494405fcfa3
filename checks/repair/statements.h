/*
 * The statements that fix the target, in its dialect. Each function appends one and returns NULL, or else returns why
 * it would not be safe, which the caller frees.
 */
#pragma once

#include "checks/match/fetched_row.h"
#include "checks/repair/script_scope.h"

typedef struct {
    const Plan *plan;
    const Relation *target;
    GPtrArray *codecs;
    const ScriptScope *scope;
    GPtrArray *time_forms;    /* see time_forms_sample() */
    const bool *has_own_text; /* see nested_forms_count() */
} RepairWriter;

/* Deletes every row of the partition with exactly this row's key; if there is no key, with its hashed columns. */
char *repair_write_delete(const RepairWriter *writer, const Row *target, GString *out);
char *repair_write_update(const RepairWriter *writer, const Row *source, const Row *target, const bool *differs,
                          GString *out);
char *repair_write_insert(const RepairWriter *writer, const Row *source, GString *out);
