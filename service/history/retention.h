/* Deletes what the history has kept for longer than `retention` says. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/*
 * Does so once a day, in short transactions, and leaves the rest of a large backlog to the next call. Call it outside
 * any transaction. An idle call reads one row.
 */
MUST_CHECK bool retention_apply(const Config *config, Store *store, GError **error);
