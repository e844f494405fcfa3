/*
 * Turns rows into records. A record's key is the row's canonical key, or if the table has none, a digest of its hashed
 * columns. The payload depends on the pass.
 */
#pragma once

#include "checks/scan/accumulator.h"
#include "checks/scan/key_filter.h"
#include "checks/scan/row_checksum.h"
#include "checks/scan/row_observer.h"
#include "checks/scan/scan_output.h"

enum { DIGEST_BYTES = 16 };

typedef enum {
    /*
     * The first pass: every row, which is also added to the measures. Payload: a digest, if pass_has_digest(); then the
     * number and the Codec.leniency of each column in which an empty string or a zero date was read as NULL.
     */
    PASS_DIGEST,

    /* The second pass: the rows whose keys `filter` has. Payload: a DetailHead, then the packed row. */
    PASS_DETAIL,

    /* As PASS_DETAIL, but of the source outside the partition and the user's filter too. */
    PASS_OUTSIDE,
} PassKind;

/* Payloads sort by these bytes: a key's PASS_OUTSIDE rows come first, and rows with equal digests are adjacent. */
typedef struct {
    char inside;
    char hashed[DIGEST_BYTES];
    char measured[DIGEST_BYTES];
    char relation[sizeof(uint32_t)];

    /* These give equal rows, such as one with NULL and one with "", the same order whether or not they spilled. */
    char spelling[sizeof(uint64_t)];
    char side;
} DetailHead;

typedef struct {
    const Plan *plan;
    PassKind kind;
    size_t digest_width; /* for PASS_DIGEST: how many columns the digest covers */
    bool totals_only;    /* for PASS_DIGEST: rows are counted and summed, and no record is kept of each */
    const KeyFilter *filter;
    const RowObserver *observers[SIDES]; /* for PASS_DIGEST; may be NULL */

    /*
     * Set if one side is streamed and the other is by pushdown. Of the former, PASS_DIGEST then keeps a ChecksummedRow
     * and no measures, and PASS_DETAIL only the rows of uncleared buckets, as the server would.
     */
    const ClientChecksums *checksums;
    const atomic_bool *abandoned; /* once it is true, the scan fails. May be NULL */

    /* Adds conditions that spare the server rows which are not wanted. A table that gets any is not sliced. Or NULL. */
    void (*narrow)(const void *context, Side side, const Relation *relation, Sql *conditions);
    const void *context;
    const char *ending; /* of a query that `narrow` has narrowed, such as ORDER BY and LIMIT; or NULL */
} Pass;

/* Whether the first pass's digest covers more columns than the record's key does. */
bool pass_has_digest(const Pass *pass);

/* How many of a relation's inputs the pass reads. */
size_t pass_width(const Pass *pass, Side side);

typedef struct Encoder Encoder;

Encoder *encoder_new(const Pass *pass, Side side, uint32_t relation, ScanOutput *output);
void encoder_free(Encoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoder, encoder_free)

MUST_CHECK bool encoder_add(Encoder *encoder, const Value *row, GError **error);

/* Whether it was given a row of several megabytes. */
bool encoder_met_large_row(const Encoder *encoder);

/* Seals the output, so that it can be read. */
MUST_CHECK bool encoder_finish(Encoder *encoder, GError **error);
