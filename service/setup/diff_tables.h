/* The tables that a `diff` compares. */
#pragma once

#include "checks/model/spec.h"

typedef struct {
    GPtrArray *specs;   /* TableSpec */
    GPtrArray *notes;   /* strings: what a comparison of whole databases leaves out */
    GPtrArray *ignored; /* strings: the tables and views that it leaves out because it was told to */
    bool with_objects;  /* the views themselves are compared, though not their rows */
    GHashTable *namesakes;
    GStringChunk *strings;
} DiffTables;

/* Each of `wanted` is TABLE, a glob, or TABLE=TARGET_TABLE. With none, every table. `common` has all other settings. */
DiffTables *diff_tables_new(const TableSpec *common, char *const *wanted, char *const *ignored, bool with_objects,
                            GError **error);
void diff_tables_free(DiffTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiffTables, diff_tables_free)
