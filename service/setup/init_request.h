/* What `init` is told before it looks: the connections, and perhaps which tables belong together. All is borrowed. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"
#include "service/setup/sampling/sync_hints.h"

typedef struct {
    ConnectionSpec spec; /* the config calls it by its `name`, which must be valid as a setting's */

    /* As it was typed, or NULL. A lone ${…} is written into the config; for other text, ${NAME_PASSWORD} is. */
    const char *password;
    const char *written_url; /* if not NULL, it goes into the config as it is, and `spec.url` may be NULL */
    const char *comment;     /* for a line above it; or NULL */
} InitConnection;

typedef struct {
    guint connection; /* an index into InitRequest.connections */
    const char *name; /* [schema.]name, quoted as in a config */
} HintedTable;

/*
 * A source and its copy, as a sync job states them. The tables are taken as given. All else may be NULL, and is a
 * candidate that is tried first and dropped if the rows speak against it.
 */
typedef struct {
    const char *origin; /* where this was read, such as a file's name, for comments */
    const char *name;   /* the entry's, unique in the request */
    GArray *sources;    /* HintedTable; several for shards. With a `query`, the names may be NULL */
    HintedTable target;
    GArray *columns; /* HintedColumn: the columns that the sync copies. A source column that it omits is ignored */

    /* In the source's SQL, with the config's placeholders. `where` may include the condition on the day. */
    const char *where;
    const char *filter;       /* the part of `where` that names no day */
    const char *cut_column;   /* the one column that the rest of `where` holds to a day */
    const char *query;        /* read in place of the source tables, and taken as given */
    const char *target_where; /* taken as given */
    GPtrArray *notes;         /* strings, for the entry's comment */

    const char *partition_column; /* the target's */
    const char *partition_format; /* strftime */
} PairHint;

typedef struct {
    GTimeZone *timezone;
    GArray *connections; /* InitConnection. One that no pair names is written, but never opened */
    GArray *pairs; /* PairHint. If NULL, there are two connections, by Side, and their tables are paired by name */
    GPtrArray *left_out; /* strings for the config's closing list, such as "job.json: why"; or NULL */
    GPtrArray *untested; /* strings: finished lines of `tables`, written last; or NULL */
    GPtrArray *failures; /* if not NULL, it gets "ORIGIN: why", to be freed, for each pair that is left out */
} InitRequest;
