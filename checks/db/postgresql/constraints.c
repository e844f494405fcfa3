#include "checks/db/postgresql/constraints.h"

#include "checks/db/postgresql/catalog.h"

#define IS_ENFORCED                                                                                                    \
    "k.convalidated AND k.oid NOT IN (SELECT tgconstraint FROM pg_catalog.pg_trigger WHERE tgenabled IN ('D', 'R'))"

/* Through JSON, because collisdeterministic came with version 12. */
#define IS_EXACT                                                                                                       \
    "NOT EXISTS (SELECT 1 FROM pg_catalog.pg_collation l WHERE l.oid IN (a.attcollation, b.attcollation) AND "         \
    "pg_catalog.row_to_json(l) ->> 'collisdeterministic' = 'false') AND "                                              \
    "(SELECT oprcode::text FROM pg_catalog.pg_operator o WHERE o.oid = k.conpfeqop[k.place]) !~ 'citext'"

#define COLUMN_PAIRS                                                                                                   \
    "SELECT oid, conrelid, confrelid, conkey, confkey, conpfeqop, convalidated, "                                      \
    "pg_catalog.generate_subscripts(conkey, 1) AS place FROM pg_catalog.pg_constraint WHERE contype = 'f'"

/*
 * `visible` is as for POSTGRESQL_ALL_RELATIONS. Partitions are left out, because a key of a partitioned table, or to
 * one, is repeated for each.
 */
#define FOREIGN_KEYS(visible)                                                                                          \
    "WITH tables AS (SELECT c.oid, CASE WHEN " visible " THEN NULL ELSE n.nspname END AS nspname, c.relname "          \
    "FROM " POSTGRESQL_RELATIONS " WHERE c.relkind IN ('r', 'p') AND " POSTGRESQL_IS_NO_PARTITION ") "                 \
    "SELECT k.oid::text, child.nspname, child.relname, a.attname, parent.nspname, parent.relname, b.attname, "         \
    "(" IS_ENFORCED ")::int, (" IS_EXACT ")::int FROM (" COLUMN_PAIRS ") k "                                           \
    "JOIN tables child ON child.oid = k.conrelid JOIN tables parent ON parent.oid = k.confrelid "                      \
    "JOIN pg_catalog.pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = k.conkey[k.place] "                      \
    "JOIN pg_catalog.pg_attribute b ON b.attrelid = k.confrelid AND b.attnum = k.confkey[k.place] "                    \
    "ORDER BY k.oid, k.place"

const char postgresql_all_foreign_keys[] = FOREIGN_KEYS("pg_catalog.pg_table_is_visible(c.oid)");
const char postgresql_generic_foreign_keys[] = FOREIGN_KEYS("n.nspname = current_schema()");

/* A cast of the name to regtype would need the right to use the type's schema. */
bool postgresql_list_enum_labels(Db *db, const DbType *type, GPtrArray *labels, GError **error)
{
    g_autofree char *name = sql_string(db->dialect, type->name);
    g_autofree char *select =
        sql_fill("SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = (SELECT oid FROM pg_catalog.pg_type "
                 "WHERE typtype = 'e' AND pg_catalog.format_type(oid, -1) = $) ORDER BY enumsortorder",
                 name);
    return db_fetch_column(db, select, labels, error);
}
