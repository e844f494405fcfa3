/* The syncs of the tables that a partition's `references` rules read. */
#pragma once

#include "service/schedule/job.h"

typedef struct {
    char **waiting_rules; /* those whose table is not loaded; NULL for none */
    char *reason;         /* for people, if there are any */
    bool is_overdue;      /* the partition's own rows should not wait any longer to be compared */
    char *sync_ids;       /* a text that changes if any of the tables begins another sync */
} ReferencedSyncs;

void referenced_syncs_clear(ReferencedSyncs *syncs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReferencedSyncs, referenced_syncs_clear)

/* For Job.horizon: its own partition, or if later syncs have updated that, the newest of theirs. */
MUST_CHECK bool referenced_syncs_horizon(const Checker *checker, const Job *job, const PartitionState *state,
                                         Partition *horizon, GError **error);

/* `ready_at` is when the job's own partition could first be checked. False if the history failed. */
MUST_CHECK bool referenced_syncs_read(const Checker *checker, const Job *job, int64_t ready_at, ReferencedSyncs *syncs,
                                      GError **error);
