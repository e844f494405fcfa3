/* The outcome of one check. It owns all that it points to; every string is valid UTF-8, and none holds a secret. */
#pragma once

#include "checks/model/difference_list.h"
#include "checks/model/rule_result.h"
#include "checks/model/waiver.h"
#include "common/spool.h"

typedef enum { STATUS_MATCH, STATUS_DIFFER, STATUS_ERROR, STATUS_WAITING } Status;

/* A count that the check did not establish. */
enum { COUNT_UNKNOWN = -1 };

/* Stands for each value of a column in mask_columns. */
#define MASKED "***"

typedef struct {
    char *name;           /* rows, distinct_keys, null_keys, max_key, latest:COLUMN, sum:COLUMN, nulls:COLUMN, … */
    GPtrArray *group;     /* Field; NULL for the whole table */
    char *value[SIDES];   /* NULL if there is none */
    bool holds_row_value; /* a key, a time, a quantile or a group: kept out of alerts, and pruned with row values */
} Metric;

/* DiffEvidence and advice hold counts and names, never a row's value. */
typedef struct {
    char *code;
    char *evidence;
    char *next;
} Cause;

typedef struct {
    char *aspect;       /* table, column, type, length, narrow, nullability, default, key or index */
    char *column;       /* or NULL */
    char *value[SIDES]; /* each side's definition; NULL where it has none */
    char *message;
    bool differs; /* graded, not a note */
} SchemaFinding;

static inline bool schema_finding_is_lost_column(const SchemaFinding *finding)
{
    return g_str_equal(finding->aspect, "column") && finding->value[TARGET] == NULL && finding->column != NULL;
}

typedef struct {
    char *name;
    int64_t rows;
} NamedCount;

typedef struct {
    int64_t side[SIDES];
    int64_t kind[ROW_KINDS];
    int64_t in_flight;
    int64_t waived;          /* differing rows that a waiver covers, and that are not in flight */
    int64_t waived_measures; /* those of `waived` that differ only in columns that are not hashed, so are of no kind */
} RowCounts;

/* How many of the missing, extra and changed rows are not graded. */
static inline int64_t row_counts_excused(const RowCounts *rows)
{
    return MAX(rows->in_flight, 0) + MAX(rows->waived, 0) - MAX(rows->waived_measures, 0);
}

typedef struct {
    char *table;     /* its id */
    char *partition; /* its label; NULL for `diff` */
    char *owner;     /* or NULL */
    char *runbook;   /* this and `job_url` are links, or NULL */
    char *job_url;
    Level level;
    Level configured_level;
    /* stream, pushdown, mixed (one side streamed, the other by pushdown), count (L1), signal (against the signal's
     * rows), history (against the record of a superseded snapshot), rules (it has no source) or schema; NULL if nothing
     * was read. */
    char *method;
    Status status;
    Severity severity;
    Severity severity_before_rules; /* if a rule is broken: what the comparison alone gave */
    char *error;                    /* why it is STATUS_ERROR; else NULL */
    char *unreachable;              /* the connection that could not be reached, if that is the error */
    bool interrupted;

    DifferenceList *difference_list; /* graded ones first, up to max_differences */

    RowCounts rows;
    int64_t waived_gap;     /* while it is graded: how many more of the waived rows the source has than the target */
    bool lower_bounds;      /* only a share of the differing rows was counted */
    GPtrArray *metrics;     /* Metric */
    GPtrArray *column_rows; /* NamedCount: changed rows by column, most first, among `examined_rows` */
    int64_t examined_rows;  /* changed rows whose values were read */
    GPtrArray *shard_rows;  /* NamedCount: source rows by shard; empty without shards */
    GPtrArray *causes;      /* Cause */
    GPtrArray *schema;      /* SchemaFinding */
    GPtrArray *rules;       /* RuleResult, in the order of the settings */
    GPtrArray *waivers;     /* Waiver, without keys: those that excused something */
    GPtrArray *findings;    /* strings: each reason for the severity, worst first, with no row's value */
    GPtrArray *notes;       /* strings, with no row's value: what was skipped, sampled or tolerated */
    GPtrArray *key_columns; /* strings */
    GPtrArray *covered;     /* strings: the columns whose values were compared, by hash, key, sum or group */
    GPtrArray *uncovered;   /* strings: the source's other columns */
    GPtrArray *ignored;     /* strings: those of `uncovered` that the settings leave out by name */
    double sampled;         /* the share of keys that was read: 1 for all */
    bool resumed;
    char *differs_since; /* the first partition of an unbroken run of differing ones; from the history, or NULL */

    char *digest_layout;   /* of a snapshot's digest, for the history: see checks/plan/digest_layout.h; or NULL */
    char *relation[SIDES]; /* connection and table, for people: "shop: orders" */
    char *filter[SIDES];   /* the WHERE clause, or the query; NULL for none */
    GPtrArray *statements; /* Field: SQL for people to run, named source, target or "rule NAME". For the history */
    int64_t as_of;         /* Unix microseconds; 0 for none */
    int64_t started_at;    /* Unix microseconds */
    GTimeSpan elapsed;
    GTimeSpan reading[SIDES];

    Spool *spooled; /* NULL unless this is only a summary: see result_spool.h */
} TableResult;

/* A match with no counts. `spec` may be NULL, to fill the result from elsewhere. */
TableResult *result_new(const TableSpec *spec, const Partition *partition);
void result_free(TableResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableResult, result_free)

/* Frees all that a summary lacks. */
void result_free_details(TableResult *result);

/* Makes it an error, dropping any verdict and its evidence. The severity is that of severity_of_failure(). */
void result_fail(TableResult *result, const GError *error);

/* Adds a finding and raises the severity to at least this. The status stays as it is. */
void result_raise(TableResult *result, Severity severity, const char *format, ...) G_GNUC_PRINTF(3, 4);
void result_note(TableResult *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These copy their arguments, and return what the result now owns. */
Metric *result_add_metric(TableResult *result, const char *name, const char *source, const char *target);
Cause *result_add_cause(TableResult *result, const char *code, const char *evidence, const char *next);
SchemaFinding *result_add_schema(TableResult *result, const char *aspect, const char *column, const char *source,
                                 const char *target, const char *message);

/* Records that the waiver excused something, and notes it: `what` is such as "3 rows". */
void result_add_waiver(TableResult *result, const Waiver *waiver, const char *what);

/* The metric of that name for the whole table, and the cause with that code. NULL if there is none. */
const Metric *result_find_metric(const TableResult *result, const char *name);
Cause *result_find_cause(const TableResult *result, const char *code);

/* The metric `sum:COLUMN` for the whole table, or NULL. */
const Metric *result_find_sum(const TableResult *result, const char *column);

void result_drop_differences(TableResult *result);

void counts_add(GPtrArray *counts, const char *name, int64_t rows);

/* Up to `limit` of the differences, with a share for each kind. `*total` is how many rows differ. */
DifferenceReader result_pick_differences(const TableResult *result, guint limit, int64_t *total);

/* Of a check that could not run, or a sync that failed or is late: critical on an L3 table, else warning. */
Severity severity_of_failure(Level level);

/* Worst first: by severity, then status, table and partition. For g_ptr_array_sort(). */
int result_compare_worst_first(gconstpointer a, gconstpointer b);

const char *status_name(Status status);
const char *severity_name(Severity severity);
const char *difference_kind_name(DifferenceKind kind);

/* These ignore letter case. */
bool status_parse(const char *text, Status *status);
bool severity_parse(const char *text, Severity *severity);
bool difference_kind_parse(const char *text, DifferenceKind *kind);
bool level_parse(const char *text, Level *level);
