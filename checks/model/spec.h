/*
 * What to compare and how: a table's settings, with defaults applied. Everything in it is borrowed. A NULL string,
 * list or array means "not set". Numbers that must be exact are decimal text, checked with spec_is_number().
 */
#pragma once

#include "checks/model/hash_kind.h"
#include "checks/model/method.h"
#include "checks/model/partition.h"

struct DbPool;

typedef enum { SOURCE, TARGET, SIDES } Side;
typedef enum { LEVEL_L1 = 1, LEVEL_L2, LEVEL_L3 } Level;
typedef enum { ROUNDING_ROUND, ROUNDING_TRUNCATE } Rounding;
typedef enum { LARGE_FULL, LARGE_SAMPLE, LARGE_SKIP } LargeColumns;

/* Thresholds are a share ("0.5%") or an amount ("10"): see spec_is_threshold(). */
typedef struct {
    const char *warning;
    const char *critical;
} Thresholds;

enum { RULE_NO_LIMIT = -1 };

/* Every rule that picks a column applies; of two that set the same thing, the first wins. */
typedef struct {
    const char *name; /* a glob on the source's name */
    const char *type; /* a glob on the source's type, with or without its bounds */
    const char *target;
    int32_t scale;  /* or RULE_NO_LIMIT */
    int32_t digits; /* or RULE_NO_LIMIT */
    Rounding rounding;
    const char *tolerance; /* a threshold; for times, an amount of seconds */
    const char *sql[SIDES];
    const char *min; /* the valid range of a summed column; values outside it are counted, not added */
    const char *max;
} ColumnRule;

/* How a partition column in SQLite is read. No setting gives it: see partition_survey.h. */
typedef enum {
    READING_DECLARED,           /* as its type and format say */
    READING_INSTANTS,           /* as times of any form */
    READING_DATES,              /* as dates of any form, whatever the business's zone */
    READING_DATES_AND_INSTANTS, /* a bare date is the business's day, and any other time an instant */
} TimeReading;

typedef struct {
    const char *column;
    const char *format; /* strftime, "epoch_s", "epoch_ms" or "epoch_us"; NULL: by the column's type */
    GTimeSpan offset;   /* added to the partition's wall time */
    TimeReading reading;
} PartitionColumn;

typedef struct {
    /* [schema.]name, which may use {name}; NULL: the table's name. At the source, a glob names shards. */
    const char *table;
    const char *query;
    const char *where;
    GArray *partition; /* PartitionColumn */
} SideSpec;

/* What the other tables of the same command mean for this one's target. See checks/plan/target_pairing.h. */
typedef struct {
    bool schema_from_glob;      /* the target's schema was not set, but taken from a glob such as sales.* */
    const GPtrArray *namesakes; /* TableSpec: those whose target's name is the same, loosely */
    const GPtrArray *peers;     /* TableSpec: all whose target is on the same connection */
    const char *conflict;       /* why it cannot be checked at all */
} PairingSpec;

typedef struct {
    const char *id;
    const char *name;
    const char *owner;
    const char *reason;
    GPtrArray *sources; /* DbPool; several for shards */
    struct DbPool *target;
    uint32_t shards; /* how many source tables there must be; 0: any number, but one or more on each connection */
    SideSpec side[SIDES];
    PairingSpec pairing;
    GTimeZone *timezone; /* where the business day starts */
    Grain grain;

    Level level; /* as configured, whatever level a check runs at: at L3 one differing row is critical */
    Method method;
    HashKind hash;
    bool strict;
    bool exact_schema;
    char **key; /* NULL: find one; empty: use none */
    char **sums;
    char **group_by;
    char **quantiles; /* numbers between 0 and 1 */
    char **ignore_columns;
    char **hash_columns;
    char **mask_columns;
    char **connection_masks; /* with an `sql` rule: the mask_columns of every table on the target's connection */
    const char *updated_column;
    const char *created_column;
    const char *deleted_column; /* the target's */
    GArray *column_rules;       /* ColumnRule */
    GArray *rules;              /* Rule */
    bool spares_source;         /* its settings keep checks from its source, always or past an age */
    bool rules_only;            /* it has no source. `sources` then holds the target's connection */

    Thresholds rows;
    Thresholds extra;
    Thresholds sum;
    const char *stop_on_count; /* a threshold */
    const char *max_in_flight; /* a threshold; NULL for no limit */
    bool allow_empty;
    uint32_t max_differences;

    GTimeSpan recheck; /* 0: none */
    double sample;     /* in (0, 1]; 1 reads every row */
    LargeColumns large_columns;
    uint64_t slice_rows;
    uint64_t max_stream_rows; /* that pushdown may fetch from a cluster, on each side */
} TableSpec;

/* The defaults. The caller sets id, name, sources, target and timezone. */
TableSpec table_spec_default(void);
ColumnRule column_rule_default(void);

bool spec_is_number(const char *text);
bool spec_is_threshold(const char *text);

/* Refuses an unknown placeholder or a bad {date:FORMAT} in a query or filter. */
MUST_CHECK bool spec_check_placeholders(const char *text, GError **error);

/* For a target's column whose name at the source is not known: a mask of mobileNo also covers mobile_no. */
bool spec_masks_loosely(char *const *masks, const char *name);

/* Whether extra rows have thresholds of their own, and so are not held against the sums. */
bool spec_grades_extra_apart(const TableSpec *spec);

/* Whether a side's partition column, filter or query picks its rows by date. */
bool spec_picks_by_date(const TableSpec *spec, Side side);

/* Whether each of the target's partitions is a copy of the whole source, which shows only the present. */
bool spec_is_snapshot(const TableSpec *spec);

const char *side_name(Side side);
const char *level_name(Level level);
