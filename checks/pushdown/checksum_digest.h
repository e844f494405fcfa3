/* A partition's digest under pushdown: a hash of its count of rows and of the sum of their checksums. */
#pragma once

#include "checks/pushdown/buckets.h"

/* From the buckets that a check has fetched. NULL if a checksum is no number. The caller frees it. */
char *checksum_digest_of(const Buckets *buckets, Side side);

typedef struct {
    char *digest; /* the caller frees it */
    int64_t rows;
    int64_t unhashed_rows; /* that the server has no text form for, so that only their number is in the digest */
} ChecksumDigest;

/* Has the target compute its own again, in one query. */
MUST_CHECK bool checksum_digest_fetch(ResourceBudget *budget, const Plan *plan, HashKind hash, ChecksumDigest *found,
                                      GError **error);
