/* The tables that ought to have been checked. */
#pragma once

#include "service/config/tables.h"
#include "service/history/store.h"

/* Those that the config names, and those of the history that its globs give. Connects to no source. */
TableSet *expected_tables_find(const Config *config, Store *store, GError **error);

/* Logs that broken entries are not among them, if there are any. */
void expected_tables_warn_of_broken(const Config *config);
