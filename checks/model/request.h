/* One check to make: which table and partition, how deeply, and what is known of its sync. */
#pragma once

#include "checks/model/result.h"
#include "common/progress_bar.h"

/* What the history keeps of a snapshot from its own day, when the source still showed it. */
typedef struct {
    const TableResult *result;
    const char *digest_layout; /* NULL if it has no digest */
    bool is_newest;            /* no later snapshot has superseded it */
} SnapshotRecord;

typedef struct {
    const TableSpec *table;
    const Partition *partition; /* NULL for `diff` */
    Level level;
    bool schema_only;
    bool from_flags;     /* there is no config, so advice gives a setting as a flag */
    int64_t as_of;       /* Unix microseconds up to which the sync read the source; 0: unknown */
    int64_t signal_rows; /* what the sync says that it loaded, or COUNT_UNKNOWN */

    /* If not NULL, the source is not read, and the target is graded against signal_rows. The text says why. */
    const char *baseline_reason;

    /* If its `result` is not NULL, the source is not read either, and the target is compared with this record. */
    SnapshotRecord record;

    const GPtrArray *waivers;         /* Waiver: the table's, in force; or NULL */
    const char *const *waiting_rules; /* the names of those that are not to be run yet; or NULL */
    const Partition *horizon;         /* up to which its rows may refer to other tables; NULL: its own partition */
    bool counts_nulls;                /* each compared column gets a `nulls` metric */
    uint64_t rotation;                /* with sampling, which share to read: one more for each check of the table */

    /*
     * A private folder where finished slices are kept until the check ends, or NULL. Only a kill or an interruption
     * leaves them there. They are used again within 12 hours, by a check with the same table, partition, as_of, level,
     * sample, columns, filters and `resume_token`. The token stands for what only the caller knows: the config, the
     * sync, and the partition's last check.
     */
    const char *resume_dir;
    const char *resume_token;
    const char *const *transformed_columns; /* that a repair neither compares nor writes; or NULL */
    Progress *progress;                     /* or NULL */
} CheckRequest;

static inline bool request_reads_source(const CheckRequest *request)
{
    return !request->table->rules_only && request->baseline_reason == NULL && request->record.result == NULL;
}

/* At the table's own level, with nothing known of the sync. */
CheckRequest check_request_default(const TableSpec *table, const Partition *partition);
