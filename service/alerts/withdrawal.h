/* Taking back an alert that only a wrong clock raised. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/* Closes the partition's incident, if it has one, and tells whoever was told of it. Call it inside a transaction. */
MUST_CHECK bool alerts_withdraw(const Config *config, Store *store, const char *table, const char *partition,
                                GError **error);
