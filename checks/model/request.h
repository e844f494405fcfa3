/* One check to make: which table and partition, how deeply, and what is known of its sync. */
#pragma once

#include "checks/model/result.h"
#include "common/progress_bar.h"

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
