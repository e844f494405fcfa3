/* What `init` proposes for one table. */
#pragma once

#include "service/setup/init_request.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/findings.h"
#include "service/setup/sampling/sampled_side.h"

/* One entry of `tables`. Names of columns are borrowed from `tables`. */
typedef struct Proposal {
    char *schema;         /* NULL for the source's own */
    char *name;           /* at the source, unless there is a `source_table` */
    char *qualified_name; /* both, quoted as a config needs */
    char *source_table;   /* a glob for shards; or NULL */
    bool is_sharded;
    guint shard_count;       /* 0 if it is not fixed */
    struct Proposal *shards; /* of a table that has shards of its own name, which are left out; else NULL */
    GArray *sources;         /* guint: indexes into the request's connections */
    guint target_connection;
    char *target;         /* [schema.]name, quoted as a config needs; NULL if it has no pair */
    char *naming;         /* the target_table that gives `target`; NULL if none does */
    bool needs_proof;     /* the target's name only resembles the source's */
    const PairHint *hint; /* or NULL */
    char *problem;        /* why it is left out, or NULL */

    /* Once it has been sampled. */
    TableSpec spec;
    SampledSide *sides[SIDES];
    const DbTable *tables[SIDES];
    Findings *findings;
    Level level;
    char *reason;
    GPtrArray *sums;
    GPtrArray *rules;      /* ProposedRule */
    GPtrArray *rule_notes; /* texts on the constraints that got no rule */
} Proposal;

Proposal *proposal_new(const char *schema, const char *name);
void proposal_free(Proposal *proposal);

/* [schema.]name, without quotes. */
char *proposal_label(const Proposal *proposal);

/* What the config will know it by. */
char *proposal_id(const Proposal *proposal);
