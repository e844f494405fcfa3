/* Whether the source still shows a snapshot's day, and what to compare it with if not. */
#pragma once

#include "checks/model/request.h"
#include "service/history/partitions.h"

typedef enum {
    SNAPSHOT_CURRENT,    /* or the table is no snapshot */
    SNAPSHOT_UNRECORDED, /* a later partition has a verdict, but this one has none */
    SNAPSHOT_SUPERSEDED, /* both have */
} SnapshotAge;

/* With `has_later`, a later partition is about to get a verdict, and counts as having one. */
MUST_CHECK bool snapshot_age(Store *store, const TableSpec *spec, Partition partition, const PartitionState *state,
                             bool has_later, SnapshotAge *age, GError **error);

typedef struct {
    TableResult *result;
    char *digest_layout; /* or NULL */
} LoadedRecord;

void loaded_record_clear(LoadedRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoadedRecord, loaded_record_clear)

/* For a superseded snapshot. Call it before any check of one, since that check will replace the verdict. */
MUST_CHECK bool snapshot_load_record(Store *store, const TableSpec *spec, Partition partition, LoadedRecord *record,
                                     GError **error);

/* Whether it is a pass at a lower --level or with a smaller --sample than the table's own. */
bool snapshot_record_is_shallow(const TableResult *record, const TableSpec *spec, const PartitionState *state);

/* Keeps the layout of the result's digest, if it has one. */
MUST_CHECK bool snapshot_save_layout(Store *store, const TableResult *result, GError **error);
