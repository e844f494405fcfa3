/* The parts of `init`: pairing tables, proposing their settings, and writing the config. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"

/* One entry of `tables`. Names of columns are borrowed from `tables`. */
typedef struct {
    char *name;             /* at the source */
    char *target;           /* [schema.]name, quoted as a config needs; NULL if it has no pair */
    const char *naming;     /* the target_table that gives `target`; NULL if none does. Static */
    char *problem;          /* why it is left out, or NULL */
    DbTable *tables[SIDES]; /* NULL until it is described */

    Level level;
    char *reason;
    GPtrArray *key;
    GPtrArray *sums;
    const char *updated;
    const char *partition[SIDES];
    const char *partition_format; /* NULL for the default */
    bool partition_is_guessed;    /* no rows bore it out */
} Proposal;

/* Proposal: one for each table of the source, with its pair in the target. */
GPtrArray *init_pair_tables(DbPool *const connections[SIDES], GError **error);

/* Describes a paired table and fills in its settings, or its problem. */
void init_propose(DbPool *const connections[SIDES], Proposal *proposal);

/* Reads a few of the target's rows to tell how it is partitioned. */
void init_propose_partition(DbPool *target, Proposal *proposal);

/* Whether a column's name, in lower case and without underscores, matches a regular expression. */
bool column_name_matches(const DbColumn *column, const char *pattern);

/* Appends the settings of a connection, with a ${…} in place of each secret, and adds those names to `variables`. */
void init_write_connection(GString *out, const ConnectionSpec *spec, const char *password, GPtrArray *variables);

/* `passwords` are as they were typed, or NULL. */
char *init_config_text(DbPool *const connections[SIDES], const char *const passwords[SIDES],
                       const GPtrArray *proposals);

/* Appends text as a config's string. With `verbatim`, a ${ in it is not taken for a reference. */
void init_write_string(GString *out, const char *text, bool verbatim);
