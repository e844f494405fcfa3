/* Tables, columns and keys from ODBC's catalog functions, for the generic dialect. */
#pragma once

#include "checks/db/db.h"

typedef enum {
    CATALOG_TABLES,
    CATALOG_COLUMNS,
    CATALOG_PRIMARY_KEY,
    CATALOG_INDEXES,
    CATALOG_FOREIGN_KEYS, /* those that the table has */
    CATALOG_ROUTINES,
} CatalogFunction;

/* Positions of columns in the functions' results, as ODBC defines them, from 0. A foreign key begins with its parent.
 */
enum { CATALOG, SCHEMA, TABLE, TABLE_TYPE, TABLES_WIDTH, ROUTINES_WIDTH = TABLE + 1 };
enum { COLUMN_NAME = 3, SQL_TYPE, TYPE_NAME, SIZE, PLACES = 8, NULLABLE = 10, DEFAULT = 12, COLUMNS_WIDTH };
enum { KEY_COLUMN = 3, KEY_PLACE, KEY_WIDTH };
enum { NON_UNIQUE = 3, INDEX_NAME = 5, INDEX_COLUMN = 8, INDEX_FILTER = 12, INDEXES_WIDTH };
enum { PARENT_COLUMN = 3, CHILD_CATALOG, CHILD_TABLE = 6, CHILD_COLUMN, FOREIGN_KEY_PLACE };
enum { UPDATE_RULE = 9, DELETE_RULE, FOREIGN_KEY_NAME, FOREIGN_KEYS_WIDTH };

/* Rows as from db_fetch(). A NULL `schema` is the session's own, and a NULL `table` is any. */
GPtrArray *odbc_fetch_catalog(Db *db, CatalogFunction function, const char *schema, const char *table, GError **error);

/* The session's own schema, or its catalog where there are no schemas. It may be empty. */
char *odbc_own_qualifier(Db *db, GError **error);

MUST_CHECK bool odbc_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);
MUST_CHECK bool odbc_describe_table(Db *db, DbTable *table, GError **error);
