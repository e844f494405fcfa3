/* What a sync job says of a table. Each is tried first, and dropped if the rows speak against it. All may be NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* With a `source_sql`, the source need not have the column: it is then computed from others. */
typedef struct {
    const char *source; /* a column's name, unquoted */
    const char *target;
    const char *source_sql; /* the job's expression, with {column}; or NULL */
} HintedColumn;

typedef struct {
    bool is_from_a_job;    /* so that no `where` means none */
    const GArray *columns; /* HintedColumn */
    const char *where;     /* the job's whole condition */
    const char *filter;    /* the part of it that names no day */
    const char *cut_column;
    const char *partition_column;
    const char *partition_format;
} SyncHints;
