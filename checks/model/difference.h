/* One differing row, as it is listed. Every string is valid UTF-8. */
#pragma once

#include "checks/model/spec.h"

typedef enum { ROW_MISSING, ROW_EXTRA, ROW_CHANGED, ROW_KINDS } DifferenceKind;

typedef struct {
    char *name;
    char *value; /* NULL for NULL */
} Field;

typedef struct {
    char *name;
    char *value[SIDES]; /* NULL for NULL, and on the side that lacks the row */
} ColumnDifference;

typedef struct {
    DifferenceKind kind;
    bool in_flight;
    bool waived;
    char *shard;        /* or NULL */
    GPtrArray *key;     /* Field; NULL if the table has no key */
    GPtrArray *columns; /* ColumnDifference: those that changed; with no key, the whole row */
} Difference;

Difference *difference_new(DifferenceKind kind);
void difference_free(Difference *difference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)

/* These copy their arguments. */
void difference_add_column(Difference *difference, const char *name, const char *source, const char *target);
GPtrArray *fields_new(void);
void fields_add(GPtrArray *fields, const char *name, const char *value);
