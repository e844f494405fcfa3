/*
 * The statements that mend the target, in its dialect. Each appends one and returns NULL, or else returns why it would
 * not be safe, which the caller frees.
 */
#pragma once

#include "checks/match/fetched_row.h"

typedef struct {
    const Plan *plan;
    const Relation *target;
    GPtrArray *codecs;
} Mender;

/* Deletes every row of the partition that is spelled like this one in its key, or with none in its hashed columns. */
char *mend_delete(const Mender *mender, const Row *target, GString *out);
char *mend_update(const Mender *mender, const Row *source, const Row *target, const bool *differs, GString *out);
char *mend_insert(const Mender *mender, const Row *source, GString *out);
