/* Saves a result in the history. */
#pragma once

#include "service/history/results.h"

/*
 * Adds the check and all its details. Call it inside a transaction; it needs no write lock. A detail that the history
 * cannot store is done without, and the result gets a note that says so.
 */
MUST_CHECK bool results_save(Store *store, TableResult *result, const CheckContext *context, int64_t *check_id,
                             GError **error);
