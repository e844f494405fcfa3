/* What a check will read, and how it will compare it. It does not change once it is made, so threads share it. */
#pragma once

#include "checks/plan/relation.h"
#include "checks/values/codec.h"

enum { NO_COLUMN = -1 };

/* A source column, or an expression under that name, and what stands for it at the target. */
typedef struct {
    char *name;
    const DbColumn *stored[SIDES]; /* NULL where there is no such column */
    ColumnRule rule;               /* all the rules that pick it, merged */
    const Waiver *waiver;          /* or NULL */
    bool ignored;
    bool target_only; /* only in a column plan: there is no source to read it from */
} ColumnMapping;

/* What is read of a large column under large_columns = "sample". */
typedef enum { PART_WHOLE, PART_HEAD, PART_LENGTH } ColumnPart;

typedef struct {
    char *name;
    const ColumnMapping *mapping;
    ColumnPart part;
    bool masked;
    Comparison comparison; /* a column that only the source has is compared against its own type */
} PlanColumn;

/* Columns are sorted by role, so that each step reads, and hashes, a prefix of them: see Plan.role_end. */
typedef enum {
    ROLE_KEY,
    ROLE_HASHED,
    ROLE_MEASURED, /* summed, grouped by, or the updated_column */
    ROLE_TESTED,   /* read of every row, but only for a rule */
    ROLE_DETAIL,   /* read only of rows that differ */
    ROLE_SOURCE_ONLY,
    ROLES,
} Role;

/* Picks the keys whose remainder by `divisor` is one of the `width` values from `first`, wrapping around. */
typedef struct {
    uint32_t divisor; /* 0: no sampling */
    uint32_t first;
    uint32_t width;
    bool in_client; /* no condition could be written, so rows are picked as they arrive */
} KeySample;

/* All but a check read every row and every column whole. */
typedef enum {
    PLAN_FOR_CHECK,
    PLAN_FOR_REPAIR,     /* every differing row is fetched, with all its columns */
    PLAN_FOR_STATISTICS, /* only the counts are used */
} PlanPurpose;

typedef struct {
    CheckRequest request;
    const TableSpec *spec;
    PlanPurpose purpose;
    GPtrArray *relations[SIDES]; /* Relation */
    GPtrArray *mappings;         /* ColumnMapping, in the source's order */
    GPtrArray *columns;          /* PlanColumn */
    size_t role_end[ROLES];      /* one past the last column of each role */
    GArray *sums;                /* size_t: columns */
    GArray *groups;              /* likewise */
    ssize_t updated;             /* a column, or NO_COLUMN */
    ssize_t created;             /* likewise */
    ssize_t event_time;          /* the source's partition column, if it is cut like a timestamp; or NO_COLUMN */
    KeySample sample;

    /* Against a snapshot's record, these stand in for the source, which has no relation. Otherwise they are empty. */
    GPtrArray *recorded_columns;  /* DbColumn, for `mappings` */
    GPtrArray *recorded_inputs;   /* DbColumn, one for each of `columns` */
    HashKind recorded_hash;       /* with which the server computes the digest; HASH_AUTO: the rows are streamed */
    const char *no_digest_reason; /* why the record's digest cannot be computed again; NULL if it can */
    bool record_read_otherwise;   /* by another release, so that the same rows may now have another digest */

    GPtrArray *notes;               /* strings, for the result */
    GPtrArray *problems;            /* strings: the settings that do not fit the tables */
    const char *refused_connection; /* the first whose failure to connect is among them; or NULL */
} Plan;

/* Never NULL, and usable only after plan_make() has succeeded. */
Plan *plan_new(const CheckRequest *request, PlanPurpose purpose);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* On failure `problems` has each wrong setting that was found, and the error has them all. */
MUST_CHECK bool plan_make(Plan *plan, GError **error);

/* The last step of making one: fails if it has `problems`. */
MUST_CHECK bool plan_finish(Plan *plan, GError **error);

/* Moves a usage error to `problems` and returns true; any other is left in `*error`. */
bool plan_keep_problem(Plan *plan, GError **error);

void plan_add_column(Plan *plan, const ColumnMapping *mapping, ColumnPart part);

/* The last column that is the whole of that mapping, or NO_COLUMN. */
ssize_t plan_whole_column(const Plan *plan, const ColumnMapping *mapping);

static inline const PlanColumn *plan_column(const Plan *plan, size_t column)
{
    return plan->columns->pdata[column];
}

static inline Relation *plan_relation(const Plan *plan, Side side, size_t position)
{
    return plan->relations[side]->pdata[position];
}

static inline bool plan_has_key(const Plan *plan)
{
    return plan->role_end[ROLE_KEY] > 0;
}

/* Whether rows are paired off: by key, or at L3 by all that is hashed. */
static inline bool plan_matches_rows(const Plan *plan)
{
    return plan->role_end[ROLE_HASHED] > 0;
}

/* Whether a column is waived in a table with no key, and so is compared beside the hash that pairs the rows. */
static inline bool plan_sets_apart(const Plan *plan, size_t column)
{
    return !plan_has_key(plan) && plan_column(plan, column)->mapping->waiver != NULL;
}

/* Whether a column is one that both sides have. */
static inline bool plan_is_shared(const Plan *plan, ssize_t column)
{
    return column != NO_COLUMN && (size_t)column < plan->role_end[ROLE_DETAIL];
}

static inline bool mapping_has_target(const ColumnMapping *mapping)
{
    return mapping->stored[TARGET] != NULL || mapping->rule.sql[TARGET] != NULL;
}

static inline bool plan_leaves_alone(const Plan *plan, const ColumnMapping *mapping)
{
    const char *const *names = plan->request.transformed_columns;
    return names != NULL && g_strv_contains(names, mapping->name);
}

bool plan_is_sharded(const Plan *plan);

/* Whether the check is about one day or hour, through a partition column or a placeholder. */
bool plan_is_partitioned(const Plan *plan);

/* Says which table the target lacks. */
char *plan_absent_target(const Plan *plan);

/* A Codec for each of a relation's inputs. */
GPtrArray *plan_codecs(const Plan *plan, Side side, const Relation *relation);

/* The select list of a relation's first `width` inputs. */
char *plan_select_list(const Relation *relation, size_t width);

/* Fills in what is known before any row is read: the relations, filters, coverage and notes. */
void plan_describe(const Plan *plan, TableResult *result);
