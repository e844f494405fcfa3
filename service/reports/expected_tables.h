/* The tables that ought to have been checked. */
#pragma once

#include "service/config/tables.h"
#include "service/history/store.h"

/* Those that the config names, and those of the history that its globs give. Connects to no source. */
TableSet *expected_tables_find(const Config *config, Store *store, GError **error);

/* The same, with a warning if broken entries are left out. */
TableSet *expected_tables_read(const Config *config, Store *store, GError **error);
