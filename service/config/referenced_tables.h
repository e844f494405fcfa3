/* The tables that `references` rules name. */
#pragma once

#include "service/config/config.h"

/* Sets Rule.referenced throughout the config. An entry that names a table which no sound entry gives is broken. */
void referenced_tables_find(Config *config);

const TableConfig *referenced_table(const Rule *rule);
