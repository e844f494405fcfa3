/* Lets the servers clear the buckets of rows that are alike, so that only the rest is streamed. */
#pragma once

#include "checks/pushdown/buckets.h"
#include "checks/scan/scan.h"

typedef struct {
    ChecksumPlan checksum_plan;
    Buckets buckets;
    ClientChecksums client; /* if the plan is mixed */
    int64_t
        counted; /* the rows of a side that hashes at its server, if they were counted to size the buckets; else 0 */
    uint32_t streamed_buckets;
    bool on_cluster;             /* a cluster is among the servers that hash */
    bool was_refused;            /* by a server, so that streaming may still work */
    bool streams_all;            /* so few were cleared that picking the others is not worth it */
    double extrapolation_factor; /* see DiffEvidence */

    /* Of the rows that are not streamed. A side that is streamed whole has none in `rows` and `shard_rows`. */
    int64_t rows[SIDES];
    int64_t *shard_rows;
    int64_t unread_surplus[SIDES]; /* in unread buckets, the rows that a side has more than the other */
    int64_t *nulls;                /* by column, under CheckRequest.counts_nulls: of the cleared rows */
    int64_t null_keys;
    int64_t distinct_keys; /* or COUNT_UNKNOWN */
} Pushdown;

void pushdown_free(Pushdown *pushdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pushdown, pushdown_free)

/* Takes NULL, for a check that streams both sides. */
static inline bool pushdown_covers(const Pushdown *pushdown, Side side)
{
    return pushdown != NULL && pushdown->checksum_plan.at_server[side];
}

/* A result's `method`: stream, pushdown or mixed. Takes NULL too. */
const char *pushdown_method_name(const Pushdown *pushdown);

/*
 * Runs the checksum queries, and decides what to stream. If the plan is mixed, it meanwhile reads the other side whole,
 * with `pass`, and leaves in `scans` what streamed_side_drop_cleared() says.
 */
MUST_CHECK bool pushdown_compare(Pushdown *pushdown, const Pass *pass, SideScan scans[SIDES],
                                 const Checkpoint *checkpoint, GError **error);

/* Adds the condition that a row's bucket is "IN", or "NOT IN", those streamed. */
void pushdown_append_streamed(const Pushdown *pushdown, const Relation *relation, const char *test, Sql *conditions);

/* For Pass.narrow. */
void pushdown_narrow(const void *pushdown, Side side, const Relation *relation, Sql *conditions);
