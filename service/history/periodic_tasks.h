/* Work that one process does once in a while, however many overlap. */
#pragma once

#include "service/history/store.h"

typedef struct {
    bool taken;      /* it is due, and the caller holds the lease of that name, to end with store_release() */
    int64_t done_at; /* the last time that is not in the future; 0 for never */
} PeriodicTask;

/* It is due unless it was done between `due` and now. */
MUST_CHECK bool periodic_task_claim(Store *store, const char *name, int64_t due, PeriodicTask *task, GError **error);
MUST_CHECK bool periodic_task_mark_done(Store *store, const char *name, GError **error);
