/* Pairs the rows of the second pass that share a key, the most alike first. */
#pragma once

#include "checks/scan/group_by_key.h"

/* Rows are payloads of the second pass. */
typedef struct {
    const KeyedRecord *key;
    const char *row[SIDES]; /* NULL on the side that lacks it */
    const char *outside;    /* a source row of this key from beyond the filter, or NULL */
    int64_t count;          /* how many such pairs there are */
} RowPair;

typedef struct {
    void *context;
    bool (*row)(void *context, const KeyedRecord *record, GError **error); /* each row, before its pair */
    bool (*pair)(void *context, const RowPair *pair, GError **error);      /* each pair that is not identical */
    bool (*end_key)(void *context, GError **error);                        /* after a key's last pair */
} PairListener;

MUST_CHECK bool pair_rows(HashPartitions *const sides[SIDES], const PairListener *listener, GError **error);
