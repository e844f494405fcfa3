/* PostgreSQL's catalog and types. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool postgresql_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);

/* A condition on pg_class c and pg_namespace n. A schema is found exactly, else ignoring case. */
char *postgresql_in_schema(const Db *db, const char *schema);

/* A column of the type with this OID and modifier; a domain gives its base type. */
DbColumn *postgresql_column(Db *db, const char *name, uint32_t oid, int32_t modifier, GError **error);

/*
 * The same, asking the server only for what is not in `known`. That maps "type OID MODIFIER" to the type's row, and
 * "fields OID" to the rows of a composite type's relation, in order. They begin with the cells below.
 */
DbColumn *postgresql_column_from(Db *db, GHashTable *known, const char *name, uint32_t oid, int32_t modifier,
                                 GError **error);

#define POSTGRESQL_TYPE_PART "type "
#define POSTGRESQL_FIELDS_PART "fields "

/* Of pg_type t: an array's element, a range's subtype, or a multirange's range, whose column came with version 14. */
#define POSTGRESQL_ELEMENT_TYPE                                                                                        \
    "CASE typtype WHEN 'r' THEN (SELECT rngsubtype FROM pg_catalog.pg_range WHERE rngtypid = t.oid) "                  \
    "WHEN 'm' THEN (SELECT rngtypid FROM pg_catalog.pg_range r "                                                       \
    "WHERE pg_catalog.row_to_json(r) ->> 'rngmultitypid' = t.oid::text) ELSE typelem END"

/* Seven cells from pg_type t, and three from pg_attribute. */
#define POSTGRESQL_TYPE_CELLS(modifier, element)                                                                       \
    "typtype::text || typcategory::text, pg_catalog.format_type(t.oid, " modifier "), typname::text, "                 \
    "typbasetype::text, typtypmod::text, (" element ")::text, typrelid::text"
#define POSTGRESQL_FIELD_CELLS "attname::text, atttypid::text, atttypmod::text"

#define POSTGRESQL_IS_USER_COLUMN "attnum > 0 AND NOT attisdropped"

#define POSTGRESQL_RELATIONS "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"

/* A condition on c. It means NOT c.relispartition, a column that came with version 10. */
#define POSTGRESQL_IS_NO_PARTITION                                                                                     \
    "NOT EXISTS (SELECT 1 FROM pg_catalog.pg_inherits i JOIN pg_catalog.pg_class parent ON parent.oid = i.inhparent "  \
    "WHERE i.inhrelid = c.oid AND parent.relkind = 'p')"

/* Dialect.all_relations, from two conditions on c and n: whether it is found without its schema, and is listed. */
#define POSTGRESQL_ALL_RELATIONS(visible, listed)                                                                      \
    "SELECT CASE WHEN " visible " THEN NULL ELSE n.nspname END, c.relname, c.relkind, "                                \
    "CASE WHEN pg_catalog.has_schema_privilege(n.oid, 'USAGE') THEN 1 ELSE 0 END FROM " POSTGRESQL_RELATIONS           \
    " WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' "     \
    "AND " listed

#define POSTGRESQL_CATALOG_ID                                                                                          \
    "SELECT current_database() || ' ' || CAST(extract(epoch FROM pg_catalog.pg_postmaster_start_time()) AS text)"
