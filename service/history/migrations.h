/* Brings a history up to date from the numbered files of schema/. */
#pragma once

#include "service/history/backend.h"

/* Fails for a history that a newer release wrote. `*current` is false if migrations are left to run. */
MUST_CHECK bool migrations_check(Store *store, const StoreBackend *backend, bool *current, GError **error);
MUST_CHECK bool migrations_apply(Store *store, const StoreBackend *backend, GError **error);
