/* Comparing two tables. Every function here may run on several threads at once, on one engine. */
#pragma once

#include "checks/model/result.h"

#include <stdio.h>

/* What all the checks of a process share. */
typedef struct {
    uint32_t jobs;         /* queries that read rows at one time */
    uint64_t memory;       /* bytes of rows held before they spill to disk */
    const char *spill_dir; /* borrowed; NULL: the system's folder for temporary files */
} ResourceLimits;

typedef struct ResourceBudget ResourceBudget;

ResourceLimits resource_limits_default(void);
ResourceBudget *resource_budget_new(const ResourceLimits *limits);
void resource_budget_free(ResourceBudget *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResourceBudget, resource_budget_free)

/* Counts rows of both sides. Another thread may read it while the check runs. */
typedef struct {
    _Atomic uint64_t rows_read;
    _Atomic uint64_t rows_expected; /* an estimate; 0 while there is none */
} Progress;

typedef struct {
    const TableSpec *table;
    const Partition *partition; /* NULL for `diff` */
    Level level;
    bool schema_only;
    int64_t as_of;       /* Unix microseconds up to which the sync read the source; 0: unknown */
    int64_t signal_rows; /* what the sync says that it loaded, or COUNT_UNKNOWN */

    /* Grade the target against signal_rows alone, without the source; the text says why, for the notes. Or NULL. */
    const char *baseline_reason;
    uint64_t rotation; /* with sampling, which share to read: one more for each check of the table */

    /*
     * A private folder where finished slices are kept until the check ends, or NULL. They are used again only under
     * the same `resume_token` (which stands for the config and the signal), the same schema, and within 12 hours.
     */
    const char *resume_dir;
    const char *resume_token;
    Progress *progress; /* or NULL */
} CheckRequest;

/* At the table's own level, with nothing known of the sync. */
CheckRequest check_request_default(const TableSpec *table, const Partition *partition);

/* Never NULL: a check that cannot run is STATUS_ERROR. Logs each slice with g_info(). */
TableResult *check_table(ResourceBudget *engine, const CheckRequest *request);

/*
 * Plans the check and has both servers accept its queries, without reading a row. Adds a string to `problems` for
 * each table, column, filter or privilege that is wrong.
 */
void check_validate(const CheckRequest *request, GPtrArray *problems);

/* The plan and its SQL: Fields such as "method", "key" and "source query", in the order to show them. */
GPtrArray *check_explain(const CheckRequest *request, GError **error);

typedef struct {
    int64_t mended[ROW_KINDS];
    int64_t in_flight; /* left alone */
    int64_t unsafe;    /* left alone; the script says why */
} RepairSummary;

/* Writes a transaction that would mend the target, at L3. On failure nothing has been written. */
MUST_CHECK bool check_repair(ResourceBudget *engine, const CheckRequest *request, FILE *out, RepairSummary *summary,
                             GError **error);
