/* PostgreSQL's catalog and types. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool postgresql_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);
MUST_CHECK bool postgresql_describe_table(Db *db, DbTable *table, GError **error);

/* A column of the type with this OID and modifier; a domain gives its base type. */
DbColumn *postgresql_column(Db *db, const char *name, uint32_t oid, int32_t modifier, GError **error);

#define POSTGRESQL_RELATIONS "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
