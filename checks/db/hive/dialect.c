#include "checks/db/hive/dialect.h"

#include "checks/db/generic.h"
#include "checks/db/hive/checksum.h"
#include "checks/db/hive/nested.h"
#include "checks/db/hive/results.h"
#include "checks/db/hive/session.h"
#include "checks/db/hive/settings.h"
#include "checks/db/partition_values.h"

#include <string.h>

enum { MAX_LIST_ITEMS = 5000 };

static bool is_spark(const Db *db)
{
    return db->dialect == &dialect_spark;
}

static bool prepare_session(Db *db, GError **error)
{
    const HiveSession *session = db->session;
    if (!hive_apply_settings(db, error))
        return false;
    g_autofree char *database = sql_name(db->dialect, session->database);
    g_autofree char *use = g_strconcat("USE ", database, NULL);
    return db_execute(db, use, error);
}

/* Adds the names from SHOW TABLES or SHOW VIEWS. Spark gives them in the second column, after the database. */
static bool fetch_names(Db *db, const char *what, const char *schema, GHashTable *names, GError **error)
{
    const HiveSession *session = db->session;
    g_autofree char *database = sql_name(db->dialect, schema ? schema : session->database);
    g_autofree char *statement = g_strdup_printf("SHOW %s IN %s", what, database);
    guint name = is_spark(db) ? 1 : 0;
    g_autoptr(GPtrArray) rows = db_fetch_text(db, statement, name + 1, error);
    for (guint i = 0; rows && i < rows->len; i++)
        if (db_cell(rows, i, name))
            g_hash_table_add(names, g_strdup(db_cell(rows, i, name)));
    return rows != NULL;
}

/* Avoids the protocol's GetTables, which fails if any table's metadata is broken. Old servers refuse SHOW VIEWS. */
static bool list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) unwanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!fetch_names(db, "TABLES", schema, all, error))
        return false;
    GError *failure = NULL;
    if (!views)
        fetch_names(db, "VIEWS", schema, unwanted, &failure);
    if (!generic_ignore_refusal(db, failure, error))
        return false;
    GHashTableIter each;
    void *name;
    for (g_hash_table_iter_init(&each, all); g_hash_table_iter_next(&each, &name, NULL);)
        if (!g_hash_table_contains(unwanted, name))
            g_ptr_array_add(names, g_strdup(name));
    return true;
}

static void make_zoneless(DbType *type)
{
    if (type->kind == TYPE_INSTANT)
        type->kind = TYPE_TIMESTAMP;
    for (guint i = 0; type->members && i < type->members->len; i++)
        make_zoneless(&((DbColumn *)type->members->pdata[i])->type);
}

/* Hive 3 names the creator's zone in a type: timestamp with local time zone('UTC'). */
static DbColumn *described_column(const Db *db, const char *name, const char *type_name, GError **error)
{
    g_autoptr(GRegex) zone = g_regex_new("\\('[^']*'\\)", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(zone, type_name, -1, 0, "", 0, NULL);
    DbColumn *column = cluster_column_new(name, bare, is_spark(db) ? spark_types : hive_types, error);
    if (column && ((const HiveSession *)db->session)->zoneless && is_spark(db))
        make_zoneless(&column->type);
    return column;
}

/*
 * DESCRIBE lists every column, and then, after a row with no type, the partitioning. Hive 2.1 also makes such a row of
 * a comment's second line. So Hive's list is read to its end, where it has only a heading and columns named before.
 */
static bool describe(Db *db, const Sql *sql, GPtrArray *columns, GError **error)
{
    g_autoptr(GPtrArray) rows = db_fetch(db, sql, 2, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; rows && i < rows->len; i++) {
        char *name = (char *)db_cell(rows, i, 0);
        const char *type_name = db_cell(rows, i, 1);
        const bool typed = name && *name && type_name && *type_name;
        if (!typed && is_spark(db))
            break;
        if (!typed || (!is_spark(db) && (g_str_equal(name, "# col_name") || !g_hash_table_add(seen, name))))
            continue;
        DbColumn *column = described_column(db, name, type_name, error);
        if (!column)
            return false;
        g_ptr_array_add(columns, column);
    }
    return rows != NULL;
}

static bool describe_table(Db *db, DbTable *table, GError **error)
{
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, is_spark(db) ? "DESCRIBE TABLE " : "DESCRIBE ");
    sql_append_table(sql, table->schema, table->name);
    return describe(db, sql, table->columns, error);
}

static GPtrArray *fetch_about(Db *db, const char *statement, const DbTable *table, GError **error)
{
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, statement);
    sql_append_table(sql, table->schema, table->name);
    return db_fetch(db, sql, 1, error);
}

/* A partition's name is like a path, dt=2026-12-24/site=a%2Fb. */
static void add_partition(GHashTable *columns, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    for (char **part = parts; *part; part++) {
        const char *equals = strchr(*part, '=');
        g_autofree char *column = equals ? g_uri_unescape_segment(*part, equals, NULL) : NULL;
        g_autofree char *value = equals ? g_uri_unescape_string(equals + 1, NULL) : NULL;
        if (column && value)
            g_hash_table_add(partition_values_of(columns, column), g_steal_pointer(&value));
    }
}

/* SHOW PARTITIONS fails on a table that is not partitioned, so DESCRIBE is asked first. */
static bool list_partitions(Db *db, const DbTable *table, GHashTable *columns, GError **error)
{
    g_autoptr(GPtrArray) lines = fetch_about(db, is_spark(db) ? "DESCRIBE TABLE " : "DESCRIBE ", table, error);
    if (!lines)
        return false;
    bool is_past_heading = false;
    for (guint i = 0; i < lines->len; i++) {
        const char *name = db_cell(lines, i, 0);
        if (name && is_past_heading && db_table_column(table, name))
            partition_values_of(columns, name);
        is_past_heading = is_past_heading || g_strcmp0(name, "# Partition Information") == 0;
    }
    if (!is_past_heading)
        return true;
    g_autoptr(GPtrArray) names = fetch_about(db, "SHOW PARTITIONS ", table, error);
    for (guint i = 0; names && i < names->len; i++)
        if (db_cell(names, i, 0))
            add_partition(columns, db_cell(names, i, 0));
    return names != NULL;
}

static bool describe_spark_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, "DESCRIBE QUERY ");
    sql_append(sql, select);
    return describe(db, sql, columns, error);
}

/*
 * The type with its dates and times as strings: to_json would cut times to milliseconds, and write a date that is a map
 * key as a day number.
 */
static void append_printable_type(GString *out, const DbType *type)
{
    if (!type_is_nested(type)) {
        g_string_append(out, type_is_moment(type) || type->kind == TYPE_TEXT ? "string" : type->name);
        return;
    }
    g_string_append(out, type->kind == TYPE_ARRAY ? "array<" : type->kind == TYPE_MAP ? "map<" : "struct<");
    for (guint i = 0; i < type->members->len; i++) {
        g_autofree char *name = sql_name(&dialect_spark, type_member(type, i)->name);
        g_string_append(out, i ? "," : "");
        if (type->kind == TYPE_STRUCT)
            g_string_append_printf(out, "%s:", name);
        append_printable_type(out, &type_member(type, i)->type);
    }
    g_string_append(out, " >");
}

/* Spark's own text for a nested value looks like JSON, but escapes nothing. */
static char *read_spark_expression(const DbType *type, const char *expression)
{
    if (type->kind == TYPE_JSON)
        return sql_fill("to_json($)", expression);
    if (!type_is_nested(type)) /* a string with a collation would arrive in quotes */
        return sql_fill(strstr(type->name, " collate ") ? "CAST($ AS string)" : "$", expression);
    g_autoptr(GString) printable = g_string_new(NULL);
    append_printable_type(printable, type);
    return g_strdup_printf("to_json(CAST(%s AS %s), map('ignoreNullFields', 'false'))", expression, printable->str);
}

/* A $ is escaped too, since ${name} is a variable wherever substitution is on. */
static void append_string(GString *out, const GString *text)
{
    g_string_append_c(out, '\'');
    for (size_t i = 0; i < text->len; i++) {
        char c = text->str[i];
        if (c == '\'' || c == '\\' || c == '$' || g_ascii_iscntrl(c))
            g_string_append_printf(out, "\\u%04x", (unsigned)c);
        else
            g_string_append_c(out, c);
    }
    g_string_append_c(out, '\'');
}

static void append_literal(GString *out, const DbType *type, const Value *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, value);
    if (value->kind == VALUE_BYTES) {
        g_string_append_printf(out, "unhex('%s')", text->str);
    } else if (type->kind == TYPE_BOOLEAN) {
        g_string_append(out, *text->str && strchr("0fF", *text->str) ? "false" : "true");
    } else if (type_is_exact_number(type) && sql_is_plain_number(type, value)) {
        g_string_append_printf(out, "%s%s", text->str, type->kind == TYPE_DECIMAL ? "BD" : "");
    } else if (type->kind == TYPE_TEXT) {
        append_string(out, text);
    } else {
        g_string_append(out, "CAST(");
        append_string(out, text);
        g_string_append_printf(out, " AS %s)", type->name);
    }
}

#define SHARED_MEMBERS                                                                                                 \
    .quote_open = '`', .quote_close = '`', .prefers_pushdown = true, .max_list_items = MAX_LIST_ITEMS,                 \
    .prepare_session = prepare_session, .list_tables = list_tables, .describe_table = describe_table,                  \
    .append_literal = append_literal, .modulo = "(($) % #)", .large_length = "length($)",                              \
    .large_head = "substr($, 1, 1024)", .schema_of = "SELECT current_database()", .list_partitions = list_partitions

const Dialect dialect_spark = {
    .name = "spark",
    .name_limit = {.length = 128},
    .all_schemas = "SHOW DATABASES",
    SHARED_MEMBERS,
    .describe_query = describe_spark_query,
    .read_expression = read_spark_expression,
    .checksums = &spark_checksums,
};

const Dialect dialect_hive = {
    .name = "hive",
    .name_limit = {.length = 128},
    .all_schemas = "SHOW DATABASES",
    SHARED_MEMBERS,
    .has_strict_mode = true,
    .read_expression = hive_read_expression,
    .checksums = &hive_checksums,
};
