/* The tables that a `diff` compares. */
#pragma once

#include "checks/model/spec.h"

typedef struct {
    GArray *specs;          /* TableSpec */
    GPtrArray *target_only; /* names; empty unless whole databases are compared */
    GStringChunk *strings;
} Pairing;

/* Each of `wanted` is TABLE, a glob, or TABLE=TARGET_TABLE. With none, every table. `common` has all other settings. */
Pairing *pairing_new(const TableSpec *common, char *const *wanted, char *const *ignored, GError **error);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)
