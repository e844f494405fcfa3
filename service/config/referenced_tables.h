/* The tables that `references` rules name. */
#pragma once

#include "service/config/config.h"

/* Sets Rule.referenced throughout the config. An id that no entry gives becomes a problem. Connects to nothing. */
void referenced_tables_find(Config *config);

const TableConfig *referenced_table(const Rule *rule);
