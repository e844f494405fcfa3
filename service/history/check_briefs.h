/* What a list says of many partitions, in a line each. None of it holds a row's value. */
#pragma once

#include "service/history/store.h"

/* Either id may be 0. */
typedef struct {
    int64_t check_id;
    int64_t acceptance_id;
} BriefKey;

/* Each text may be NULL. */
typedef struct {
    const char *error;
    const char *finding;      /* the worst */
    const char *cause;        /* the likeliest one's code */
    const char *waiting_rule; /* why the first rule that waits does */
    int64_t target_rows;      /* or COUNT_UNKNOWN */
    const char *accepted_by;
    const char *accepted_reason;
    int64_t accepted_at;
} CheckBrief;

/* A CheckBrief for each BriefKey, in one round trip. Its texts are interned in `strings`. */
GArray *check_briefs_read(Store *store, const GArray *keys, GStringChunk *strings, GError **error);
