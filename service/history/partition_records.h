/* What the history has recorded of one partition, beside its state. Texts are interned in `strings`. */
#pragma once

#include "service/history/results.h"

typedef struct {
    int64_t id; /* 0 if it was discarded, so that only this much of it is kept */
    CheckKind kind;
    Status status;
    Severity severity;
    Level level;
    const char *method; /* or NULL */
    int64_t rows[SIDES];
    bool waived;
    const char *finding;   /* its error or its worst finding; or NULL */
    const char *set_aside; /* why it did not count; or NULL */
    int64_t started_at;
} PartitionCheck;

/* PartitionCheck, newest first: up to `limit`, after the first `offset`. */
GArray *partition_records_checks(Store *store, const char *table, const char *partition, int64_t offset, int64_t limit,
                                 GStringChunk *strings, GError **error);

typedef struct {
    const char *sync_id;
    const char *status; /* success or failed */
    int64_t rows;       /* or COUNT_UNKNOWN */
    int64_t as_of;      /* or 0 */
    int64_t signalled_at;
    GTimeSpan late; /* how long after its deadline; else 0 or less */
} PartitionSync;

/* PartitionSync: the newest `limit` signals that a check or a tick has acted on. */
GArray *partition_records_syncs(Store *store, const char *table, const char *partition, int64_t limit,
                                GStringChunk *strings, GError **error);

/* Whether any hour of that day has a state. */
MUST_CHECK bool partition_records_have_hours(Store *store, const char *table, Partition day, bool *found,
                                             GError **error);
