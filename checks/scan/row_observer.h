/* Lets other code see each row of a first pass, and write records that are kept, merged and saved with its slice. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/hash_partitions.h"

typedef struct {
    const CanonicalValue *values; /* the plan's columns, up to the tested ones */
    const char *key;              /* canonical bytes; of no length if the plan has no key */
    size_t key_length;
} ObservedRow;

/* Appends the canonical bytes of those columns (size_t). False, with only some appended, if one is NULL. */
static inline bool observed_row_write(GString *out, const ObservedRow *row, const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const CanonicalValue *value = &row->values[g_array_index(columns, size_t, i)];
        if (value->kind == CANONICAL_NULL)
            return false;
        canonical_write(out, value);
    }
    return true;
}

typedef struct {
    /* For one slice, on one thread. What it returns is the `state` of the others. */
    void *(*begin)(const void *context, Side side, const Relation *relation, HashPartitions *output);
    bool (*add)(void *state, const ObservedRow *row, GError **error);
    bool (*finish)(void *state, GError **error); /* after the slice's last row. May be NULL */
    void (*free)(void *state);
    const void *context;
    const char *fingerprint; /* all that its records depend on, beside the rows and the config */
} RowObserver;
