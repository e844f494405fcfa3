/*
 * A description takes one round trip. It is a union of parts: the table, its columns, those that the account may not
 * read, its indexes, and every type that the columns are made of. Each row has seven text cells of its part's own, the
 * part's name, and the row's position in the part.
 */
#include "checks/db/postgresql/description.h"

#include "checks/db/drivers.h"
#include "checks/db/generic.h"
#include "checks/db/postgresql/catalog.h"
#include "checks/db/postgresql/features.h"

enum {
    TABLE_SCHEMA,
    TABLE_IS_VIEW,
    TABLE_ROWS,
    TABLE_BYTES,
    TABLE_PAGE_BYTES,
    TABLE_IS_HEAP,
    TABLE_HAS_UNCHECKED_ROWS
};
enum { COLUMN_NAME, COLUMN_TYPE, COLUMN_MODIFIER, COLUMN_NOT_NULL, COLUMN_IDENTITY, COLUMN_GENERATED, COLUMN_DEFAULT };
enum { INDEX_NAME, INDEX_PRIMARY, INDEX_UNIQUE, INDEX_COLUMN };
enum { CELL_PART = 7, CELL_POSITION, CELLS };

/* In a heap page, the shortest row is a header and a pointer to it. */
enum { MIN_ROW_BYTES = 28 };

/* NULL for all but a plain table. One with children has no page ranges, since its ctids would repeat. */
#define SIZE "CASE WHEN c.relkind = 'r' AND NOT c.relhassubclass THEN pg_catalog.pg_relation_size(c.oid) END"

/* From version 18, a NOT NULL that was added as NOT VALID sets attnotnull, though the column may still hold NULLs. */
#define HOLDS_NO_NULL                                                                                                  \
    "attnotnull AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_constraint WHERE conrelid = attrelid AND contype = 'n' "   \
    "AND conkey[1] = attnum AND NOT convalidated)"

#define DESCRIBED_OID "(SELECT relation FROM described)"
#define COLUMNS_OF(relation) "pg_catalog.pg_attribute WHERE attrelid = " relation " AND " POSTGRESQL_IS_USER_COLUMN
#define DESCRIBED_COLUMNS COLUMNS_OF(DESCRIBED_OID)
#define USED_TYPE "pg_catalog.pg_type t WHERE t.oid = used.type"
#define USED_FIELDS COLUMNS_OF("(SELECT typrelid FROM " USED_TYPE ")")
#define USED_TYPE_CELLS POSTGRESQL_TYPE_CELLS("modifier", POSTGRESQL_ELEMENT_TYPE)

/* The columns' types, then a domain's base, an array's or range's element and a composite's fields, to any depth. */
static const char used_types[] =
    "used (type, modifier) AS (SELECT atttypid, atttypmod FROM " DESCRIBED_COLUMNS
    " UNION SELECT member.* FROM used, LATERAL (SELECT CASE typtype WHEN 'd' THEN typbasetype "
    "ELSE " POSTGRESQL_ELEMENT_TYPE " END, "
    "CASE typtype WHEN 'd' THEN typtypmod ELSE used.modifier END FROM " USED_TYPE
    " AND (typtype IN ('d', 'r', 'm') OR typcategory = 'A') UNION ALL SELECT atttypid, atttypmod FROM " USED_FIELDS
    ") member)";

/* The heap's relam is 2 from version 12, and 0 before. */
static const char table_part[] =
    "SELECT nspname::text, (relkind = 'v')::int::text, reltuples::bigint::text, size::text, "
    "current_setting('block_size'), (relam IN (0, 2))::int::text, "
    "(relkind = 'f' OR (relkind = 'r' AND relhassubclass))::int::text, 'table'::text, 0 FROM described";

static const char denied_part[] =
    "SELECT attname::text, NULL, NULL, NULL, NULL, NULL, NULL, 'denied', attnum FROM " DESCRIBED_COLUMNS
    " AND NOT pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT')";

/* OFFSET 0 makes each a lookup by index, where a join might scan a whole catalog. */
static const char type_parts[] =
    "SELECT cells.*, concat('" POSTGRESQL_TYPE_PART "', type, ' ', modifier), 0 FROM used, "
    "LATERAL (SELECT " USED_TYPE_CELLS " FROM " USED_TYPE " OFFSET 0) cells";
static const char field_parts[] =
    "SELECT cells.* FROM (SELECT DISTINCT type FROM used) used, LATERAL (SELECT " POSTGRESQL_FIELD_CELLS
    ", NULL::text, NULL::text, NULL::text, NULL::text, concat('" POSTGRESQL_FIELDS_PART "', attrelid), attnum "
    "FROM " USED_FIELDS " OFFSET 0) cells";

static char *columns_part(const Db *db)
{
    return g_strdup_printf(
        "SELECT " POSTGRESQL_FIELD_CELLS ", (" HOLDS_NO_NULL ")::int::text, (%s)::int::text, (%s)::int::text, "
        "(SELECT pg_catalog.pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE atthasdef AND "
        "adrelid = attrelid AND adnum = attnum), 'columns', attnum FROM " DESCRIBED_COLUMNS,
        postgresql_has(db, POSTGRESQL_IDENTITY) ? "attidentity <> ''" : "false",
        postgresql_has(db, POSTGRESQL_GENERATED) ? "attgenerated <> ''" : "false");
}

/* In order of their names, which decides between two unique keys that are equally good. */
static char *indexes_part(const Db *db)
{
    return g_strdup_printf(
        "SELECT indexrelid::regclass::text, indisprimary::int::text, indisunique::int::text, "
        "(SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = indrelid AND attnum = indkey[place]), "
        "NULL, NULL, NULL, 'indexes', row_number() OVER (ORDER BY indexrelid::regclass::text, place) "
        "FROM pg_catalog.pg_index, generate_series(0, %s - 1) place "
        "WHERE indrelid = " DESCRIBED_OID " AND indisvalid AND indpred IS NULL AND indexprs IS NULL",
        postgresql_has(db, POSTGRESQL_INCLUDED_COLUMNS) ? "indnkeyatts" : "indnatts");
}

/* `source` is the FROM and WHERE that find the table. */
static char *description_query(const Db *db, const char *source)
{
    g_autofree char *columns = columns_part(db);
    g_autofree char *indexes = indexes_part(db);
    g_autofree char *parts =
        g_strjoin(" UNION ALL ", table_part, columns, denied_part, indexes, type_parts, field_parts, NULL);
    return g_strdup_printf("WITH RECURSIVE described AS (SELECT c.oid AS relation, n.nspname, c.relkind, c.reltuples, "
                           "c.relam, c.relhassubclass, " SIZE " AS size %s), %s %s ORDER BY %d",
                           source, used_types, parts, CELL_POSITION + 1);
}

/*
 * Asking for the size waits for a job that has the table locked, and a statement sees the catalog as it was before it
 * waited. So a statement that gives no rows does the waiting first. Through ODBC it needs a message of its own.
 */
static GPtrArray *fetch_rows(Db *db, const DbTable *table, GError **error)
{
    g_autofree char *condition = postgresql_in_schema(db, table->schema);
    g_autofree char *name = sql_string(db->dialect, table->name);
    g_autofree char *source =
        g_strdup_printf("FROM " POSTGRESQL_RELATIONS " WHERE c.relname = %s AND %s", name, condition);
    g_autofree char *waiting = g_strdup_printf("SELECT 1 WHERE (SELECT " SIZE " %s) < 0", source);
    g_autofree char *select = description_query(db, source);
    if (db->driver == &driver_postgresql) {
        g_autofree char *both = g_strconcat(waiting, "; ", select, NULL);
        return db_fetch_text(db, both, CELLS, error);
    }
    g_autoptr(GPtrArray) none = db_fetch_text(db, waiting, 1, error);
    return none != NULL ? db_fetch_text(db, select, CELLS, error) : NULL;
}

/* From each part's name to its rows, which are borrowed. */
static GHashTable *group_by_part(const GPtrArray *rows)
{
    GHashTable *parts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < rows->len; i++) {
        const char *name = db_cell(rows, i, CELL_PART);
        if (!g_hash_table_contains(parts, name))
            g_hash_table_insert(parts, (gpointer)name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(parts, name), rows->pdata[i]);
    }
    return parts;
}

/* The ceiling comes from the file's size, so it holds however old the statistics are. Only a heap's size gives one. */
static void read_table(DbTable *table, const GPtrArray *rows)
{
    if (table->schema != NULL) {
        g_free(table->schema);
        table->schema = g_strdup(db_cell(rows, 0, TABLE_SCHEMA));
    }
    const int64_t counted = db_cell_number(rows, 0, TABLE_ROWS, 0);
    const int64_t bytes = db_cell_number(rows, 0, TABLE_BYTES, UNBOUNDED);
    const bool has_ceiling = bytes != UNBOUNDED && db_cell_number(rows, 0, TABLE_IS_HEAP, 0) != 0;
    table->is_view = db_cell_number(rows, 0, TABLE_IS_VIEW, 0);
    table->has_unchecked_rows = db_cell_number(rows, 0, TABLE_HAS_UNCHECKED_ROWS, 0);
    table->estimated_rows = counted > 0 ? counted : UNBOUNDED;
    table->row_ceiling = has_ceiling ? MAX(bytes / MIN_ROW_BYTES, counted) : UNBOUNDED;
    table->pages = MAX(bytes, 0) / MAX(db_cell_number(rows, 0, TABLE_PAGE_BYTES, 0), 1);
}

static bool read_columns(Db *db, DbTable *table, GHashTable *parts, GError **error)
{
    const GPtrArray *rows = g_hash_table_lookup(parts, "columns");
    const GPtrArray *denied = g_hash_table_lookup(parts, "denied");
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        DbColumn *column = postgresql_column_from(db, parts, db_cell(rows, i, COLUMN_NAME),
                                                  (uint32_t)db_cell_number(rows, i, COLUMN_TYPE, 0),
                                                  (int32_t)db_cell_number(rows, i, COLUMN_MODIFIER, 0), error);
        if (column == NULL)
            return false;
        const char *default_sql = db_cell(rows, i, COLUMN_DEFAULT);
        column->nullable = !db_cell_number(rows, i, COLUMN_NOT_NULL, 0);
        column->identity = db_cell_number(rows, i, COLUMN_IDENTITY, 0) ||
                           (default_sql != NULL && g_str_has_prefix(default_sql, "nextval("));
        column->generated = db_cell_number(rows, i, COLUMN_GENERATED, 0);
        column->denied = denied != NULL && generic_rows_have_name(denied, column->name);
        column->default_sql = column->identity || column->generated ? NULL : g_strdup(default_sql);
        g_ptr_array_add(table->columns, column);
    }
    return true;
}

/* `rows` is NULL if there are none. */
static void read_indexes(DbTable *table, const GPtrArray *rows)
{
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        db_table_index_column(table, db_cell(rows, i, INDEX_NAME), db_cell_number(rows, i, INDEX_PRIMARY, 0),
                              db_cell_number(rows, i, INDEX_UNIQUE, 0), db_cell(rows, i, INDEX_COLUMN));
}

bool postgresql_describe_table(Db *db, DbTable *table, GError **error)
{
    g_autoptr(GPtrArray) rows = fetch_rows(db, table, error);
    if (rows == NULL)
        return false;
    g_autoptr(GHashTable) parts = group_by_part(rows);
    const GPtrArray *found = g_hash_table_lookup(parts, "table");
    if (found == NULL)
        return true;
    read_table(table, found);
    read_indexes(table, g_hash_table_lookup(parts, "indexes"));
    return read_columns(db, table, parts, error);
}
