/* What `init` proposes for one table. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"

/* One entry of `tables`. Names of columns are borrowed from `tables`. */
typedef struct {
    char *schema;           /* NULL for the source's own */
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
    bool partition_is_guessed;    /* there were no rows to confirm it */
    GPtrArray *rules;             /* ProposedRule */
    GPtrArray *rule_notes;        /* texts on the constraints that got no rule */
} Proposal;

Proposal *proposal_new(const char *schema, const char *name);
void proposal_free(Proposal *proposal);

/* [schema.]name, without quotes. */
char *proposal_label(const Proposal *proposal);

/* What the config will know it by. */
char *proposal_id(const Proposal *proposal);

/* Whether the name is printable, and so can be written into a config. */
bool column_name_is_printable(const DbColumn *column);

/* Whether it is printable and, in lower case and without underscores, matches a regular expression. */
bool column_name_matches(const DbColumn *column, const char *pattern);
