#include "checks/db/trino/dialect.h"

#include "checks/db/db.h"
#include "checks/db/partition_values.h"
#include "checks/db/trino/checksum.h"

#include <string.h>

/* Keeps a statement well below Trino's limit of a million characters. */
enum { MAX_LIST_ITEMS = 5000 };

const NamedType trino_types[] = {
    {"boolean", TYPE_BOOLEAN, 0},  {"tinyint", TYPE_INTEGER, 8},     {"smallint", TYPE_INTEGER, 16},
    {"integer", TYPE_INTEGER, 32}, {"bigint", TYPE_INTEGER, 64},     {"decimal", TYPE_DECIMAL, 0},
    {"real", TYPE_FLOAT32, 0},     {"double", TYPE_FLOAT64, 0},      {"varchar", TYPE_TEXT, 0},
    {"char", TYPE_TEXT, 0},        {"varbinary", TYPE_BINARY, 0},    {"date", TYPE_DATE, 0},
    {"time", TYPE_TIME, 3},        {"timestamp", TYPE_TIMESTAMP, 3}, {"timestamp with time zone", TYPE_INSTANT, 3},
    {"uuid", TYPE_UUID, 0},        {"json", TYPE_JSON, 0},           {"array", TYPE_ARRAY, 0},
    {"map", TYPE_MAP, 0},          {"row", TYPE_STRUCT, 0},          {0},
};

static void append_schema_filter(Sql *sql, const char *schema)
{
    sql_append(sql, " WHERE table_schema = ");
    if (!schema) {
        sql_append(sql, "current_schema");
        return;
    }
    g_autofree char *folded = g_utf8_strdown(schema, -1);
    sql_append_string(sql, folded);
}

static bool check_own_schema(Db *db, GError **error)
{
    g_autoptr(GPtrArray) rows = db_fetch_text(
        db,
        "SELECT current_schema, (SELECT count(*) FROM information_schema.schemata WHERE schema_name = current_schema)",
        2, error);
    if (!rows)
        return false;
    if (rows->len != 1 || !db_cell(rows, 0, 0))
        return FAIL(error, ERROR_USAGE, "the URL names no schema; add one after the catalog, or write schema.table");
    if (g_strcmp0(db_cell(rows, 0, 1), "0") == 0)
        return FAIL(error, ERROR_USAGE, "the schema '%s' does not exist in the URL's catalog", db_cell(rows, 0, 0));
    return true;
}

static bool list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error)
{
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, "SELECT table_name FROM information_schema.tables");
    append_schema_filter(sql, schema);
    sql_append(sql, views ? "" : " AND table_type = 'BASE TABLE'");
    g_autoptr(GPtrArray) rows = db_fetch(db, sql, 1, error);
    if (!rows)
        return false;
    for (guint i = 0; i < rows->len; i++)
        if (db_cell(rows, i, 0))
            g_ptr_array_add(names, g_strdup(db_cell(rows, i, 0)));
    if (schema || rows->len > 0)
        return true;
    return check_own_schema(db, error);
}

static bool describe_table(Db *db, DbTable *table, GError **error)
{
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, "SELECT column_name, data_type, is_nullable, column_default FROM information_schema.columns");
    append_schema_filter(sql, table->schema);
    sql_append(sql, " AND table_name = ");
    sql_append_string(sql, table->name);
    sql_append(sql, " ORDER BY ordinal_position");
    g_autoptr(GPtrArray) rows = db_fetch(db, sql, 4, error);
    if (!rows)
        return false;
    for (guint i = 0; i < rows->len; i++) {
        DbColumn *column = cluster_column_new(db_cell(rows, i, 0), db_cell(rows, i, 1), trino_types, error);
        if (!column)
            return false;
        column->nullable = g_strcmp0(db_cell(rows, i, 2), "NO") != 0;
        column->default_sql = g_strdup(db_cell(rows, i, 3));
        g_ptr_array_add(table->columns, column);
    }
    if (rows->len == 0)
        return FAIL(error, ERROR_USAGE, "Trino shows no column of table %s; this user needs SELECT on it", table->name);
    return true;
}

static bool add_partition_values(Db *db, const DbTable *table, const char *column, GHashTable *values, GError **error)
{
    g_autofree char *hidden = g_strconcat(table->name, "$partitions", NULL);
    g_autofree char *from = sql_table(db->dialect, table->schema, hidden);
    g_autofree char *name = sql_name(db->dialect, column);
    g_autofree char *select = g_strdup_printf("SELECT DISTINCT %s FROM %s", name, from);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    for (guint i = 0; rows && i < rows->len; i++)
        g_hash_table_add(values, g_strdup(db_cell(rows, i, 0) ? db_cell(rows, i, 0) : ""));
    return rows != NULL;
}

/* The Hive connector marks its partition columns, and lists their values in a hidden table. */
static bool list_partitions(Db *db, const DbTable *table, GHashTable *columns, GError **error)
{
    enum { NAME, TYPE, EXTRA, COMMENT, WIDTH };
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, "SHOW COLUMNS FROM ");
    sql_append_table(sql, table->schema, table->name);
    g_autoptr(GPtrArray) rows = db_fetch(db, sql, WIDTH, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        const char *name = db_cell(rows, i, NAME);
        if (name && g_strcmp0(db_cell(rows, i, EXTRA), "partition key") == 0 &&
            !add_partition_values(db, table, name, partition_values_of(columns, name), error))
            return false;
    }
    return rows != NULL;
}

static bool holds_instants(const DbType *type)
{
    for (guint i = 0; type->members && i < type->members->len; i++)
        if (holds_instants(&type_member(type, i)->type))
            return true;
    return type->kind == TYPE_INSTANT;
}

/* An instant arrives as a wall time and a zone's name, which is ambiguous when an hour repeats. So all become UTC. */
static char *in_utc(const DbType *type, const char *expression, int depth)
{
    if (!holds_instants(type))
        return g_strdup(expression);
    if (type->kind == TYPE_INSTANT)
        return sql_fill("at_timezone($, 'UTC')", expression);
    g_autoptr(GPtrArray) members = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (guint i = 0; i < type->members->len; i++) {
        g_autofree char *member =
            type->kind == TYPE_STRUCT ? g_strdup_printf("(%s)[%u]", expression, i + 1) : g_strdup_printf("e%d", depth);
        g_ptr_array_add(members, in_utc(&type_member(type, i)->type, member, depth + 1));
    }
    char **moved = (char **)members->pdata;
    if (type->kind == TYPE_ARRAY)
        return g_strdup_printf("transform(%s, e%d -> %s)", expression, depth, moved[0]);
    if (type->kind == TYPE_MAP)
        return g_strdup_printf("map(transform(map_keys(%s), e%d -> %s), transform(map_values(%s), e%d -> %s))",
                               expression, depth, moved[0], expression, depth, moved[1]);
    g_autofree char *fields = g_strjoinv(", ", moved);
    return g_strdup_printf("CASE WHEN %s IS NOT NULL THEN ROW(%s) END", expression, fields);
}

static char *read_expression(const DbType *type, const char *expression)
{
    return in_utc(type, expression, 0);
}

static void append_binary(GString *out, const Value *value)
{
    g_string_append(out, "X'");
    value_append_hex(out, value->data, value->length);
    g_string_append_c(out, '\'');
}

static void append_string(GString *out, const GString *text)
{
    if (g_utf8_validate_len(text->str, text->len, NULL)) {
        sql_append_standard_string(out, text->str, text->len);
        return;
    }
    g_string_append(out, "from_utf8(");
    append_binary(out, &(Value){.data = text->str, .length = text->len});
    g_string_append_c(out, ')');
}

/* The word before a quoted literal. A cast to the column's own type could round the value. */
static const char *literal_keyword(const DbType *type, const char *text)
{
    if (type_is_moment(type))
        return strchr(text, ':') ? "TIMESTAMP " : "DATE ";
    if (type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL)
        return "DECIMAL ";
    return type->kind == TYPE_TIME ? "TIME " : type->kind == TYPE_JSON ? "JSON " : type->kind == TYPE_TEXT ? "" : NULL;
}

static void append_literal(GString *out, const DbType *type, const Value *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, value);
    const char *keyword = literal_keyword(type, text->str);
    if (type->kind == TYPE_INTEGER && value->kind == VALUE_NUMBER) {
        g_string_append(out, text->str);
    } else if (keyword) {
        g_string_append(out, keyword);
        append_string(out, text);
    } else {
        g_string_append(out, type_is_nested(type) ? "CAST(JSON " : "CAST(");
        if (value->kind == VALUE_BYTES)
            append_binary(out, value);
        else
            append_string(out, text);
        g_string_append_printf(out, " AS %s)", type->name);
    }
}

const Dialect dialect_trino = {
    .name = "trino",
    .all_schemas = "SHOW SCHEMAS",
    .quote_open = '"',
    .quote_close = '"',
    .prefers_pushdown = true,
    .max_list_items = MAX_LIST_ITEMS,
    .list_tables = list_tables,
    .schema_of = "SELECT current_schema",
    .describe_table = describe_table,
    .list_partitions = list_partitions,
    .read_expression = read_expression,
    .append_literal = append_literal,
    .modulo = "mod($, #)",
    .large_length = "length($)",
    .large_head = "substr($, 1, 1024)",
    .checksums = &trino_checksums,
};
