/* The tables of the targets that nothing checks. */
#pragma once

#include "service/config/tables.h"

typedef struct {
    const char *connection; /* its name, which the config owns */
    char *name;             /* [schema.]name, as valid UTF-8 */
} UncheckedTable;

/*
 * UncheckedTable, by connection and name: in each schema that holds the target of one of `tables`, those that none of
 * them reads and `ignore_tables` does not match. It lists those schemas, and reads no rows. NULL unless all are listed.
 */
GPtrArray *unchecked_tables_find(const TableSet *tables, GError **error);
