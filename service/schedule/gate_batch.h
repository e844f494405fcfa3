/* The gates of many partitions, from one trip to Redis and one to the history. It writes nothing to either. */
#pragma once

#include "service/schedule/gate_state.h"

typedef struct {
    GArray *gates;       /* GateState, in the order asked for, each without its `accepted` note */
    GError *redis_error; /* if set, they are the history's view, which knows of no newer sync, and proves none open */
} GateBatch;

/* `partitions` holds TrackedPartition, all of one history. */
GateBatch *gate_batch_read(const GArray *partitions, GError **error);

/* The same, but it fails if Redis cannot be read. */
GateBatch *gate_batch_read_current(const GArray *partitions, GError **error);

void gate_batch_free(GateBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateBatch, gate_batch_free)

/* Fills `running` with whether any process is at work on each partition now. */
MUST_CHECK bool gate_batch_find_running(const GateBatch *batch, bool *running, GError **error);
