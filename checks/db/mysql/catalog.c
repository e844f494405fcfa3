#include "checks/db/mysql/catalog.h"

static const struct {
    const char *name;
    TypeKind kind;
    int64_t length; /* where the name states none; bits for an integer */
} types[] = {
    {"tinyint", TYPE_INTEGER, 8},
    {"smallint", TYPE_INTEGER, 16},
    {"mediumint", TYPE_INTEGER, 24},
    {"int", TYPE_INTEGER, 32},
    {"bigint", TYPE_INTEGER, 64},
    {"year", TYPE_INTEGER, 16},
    {"bit", TYPE_INTEGER, UNBOUNDED},
    {"decimal", TYPE_DECIMAL, UNBOUNDED},
    {"float", TYPE_FLOAT32, UNBOUNDED},
    {"double", TYPE_FLOAT64, UNBOUNDED},
    {"char", TYPE_TEXT, UNBOUNDED},
    {"varchar", TYPE_TEXT, UNBOUNDED},
    {"tinytext", TYPE_TEXT, 255},
    {"text", TYPE_TEXT, 65535},
    {"mediumtext", TYPE_TEXT, 16777215},
    {"longtext", TYPE_TEXT, UNBOUNDED},
    {"enum", TYPE_TEXT, UNBOUNDED},
    {"set", TYPE_TEXT, UNBOUNDED},
    {"binary", TYPE_BINARY, UNBOUNDED},
    {"varbinary", TYPE_BINARY, UNBOUNDED},
    {"tinyblob", TYPE_BINARY, 255},
    {"blob", TYPE_BINARY, 65535},
    {"mediumblob", TYPE_BINARY, 16777215},
    {"longblob", TYPE_BINARY, UNBOUNDED},
    {"date", TYPE_DATE, UNBOUNDED},
    {"time", TYPE_TIME, UNBOUNDED},
    {"datetime", TYPE_TIMESTAMP, UNBOUNDED},
    {"timestamp", TYPE_INSTANT, UNBOUNDED},
    {"uuid", TYPE_UUID, UNBOUNDED},
    {"json", TYPE_JSON, UNBOUNDED},
};

/*
 * Text in these character sets is read as raw bytes and converted here, because the server turns what it cannot map
 * into '?'. It converts the Unicode sets and latin1 without loss. GBK is read as its superset GB18030.
 */
static const char *const raw_charsets[][2] = {
    {"gbk", "GB18030"},        {"gb2312", "GB18030"},   {"gb18030", "GB18030"},   {"big5", "BIG5"},
    {"sjis", "CP932"},         {"cp932", "CP932"},      {"ujis", "EUC-JP"},       {"eucjpms", "EUC-JP-MS"},
    {"euckr", "CP949"},        {"ascii", "ASCII"},      {"latin2", "ISO-8859-2"}, {"latin5", "ISO-8859-9"},
    {"latin7", "ISO-8859-13"}, {"greek", "ISO-8859-7"}, {"hebrew", "ISO-8859-8"}, {"tis620", "TIS-620"},
    {"cp1250", "CP1250"},      {"cp1251", "CP1251"},    {"cp1256", "CP1256"},     {"cp1257", "CP1257"},
};

static void apply_bounds(DbType *type, const char *bare)
{
    int64_t first = UNBOUNDED;
    int32_t second = UNBOUNDED;
    type_name_bounds(type->name, &first, &second);
    if (type->kind == TYPE_DECIMAL) {
        type->precision = (int32_t)first;
        type->scale = first == UNBOUNDED ? UNBOUNDED : MAX(second, 0);
    } else if (type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP || type->kind == TYPE_INSTANT) {
        type->scale = (int32_t)MAX(first, 0);
    } else if (type->length == UNBOUNDED && !type_is_float(type)) {
        type->length = first;
    }
    type->is_enum = strcmp(bare, "enum") == 0 || strcmp(bare, "set") == 0;
    type->padded = strcmp(bare, "char") == 0;
    type->is_unsigned = type_is_number(type) && (strstr(type->name, "unsigned") != NULL || strcmp(bare, "bit") == 0);
}

DbColumn *mysql_catalog_column(const char *name, const char *type_name, const char *charset)
{
    DbColumn *column = db_column_new(name, TYPE_OTHER, type_name);
    DbType *type = &column->type;
    g_autofree char *bare = g_ascii_strdown(type_name, (gssize)strcspn(type_name, "( "));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (strcmp(types[i].name, bare) == 0) {
            type->kind = types[i].kind;
            type->length = types[i].length;
            apply_bounds(type, bare);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(raw_charsets) && type->kind == TYPE_TEXT; i++)
        if (g_strcmp0(raw_charsets[i][0], charset) == 0)
            type->charset = raw_charsets[i][1];
    return column;
}

static char *schema_literal(const Db *db, const char *schema)
{
    return schema != NULL ? sql_string(db->dialect, schema) : g_strdup("DATABASE()");
}

bool mysql_catalog_list(Db *db, const char *schema, bool views, GPtrArray *names, GError **error)
{
    g_autofree char *literal = schema_literal(db, schema);
    g_autofree char *select =
        g_strdup_printf("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_TYPE IN "
                        "('BASE TABLE', 'SYSTEM VERSIONED'%s)",
                        literal, views ? ", 'VIEW'" : "");
    if (!db_fetch_column(db, select, names, error))
        return false;
    if (names->len > 0 || schema != NULL)
        return true;
    g_autoptr(GPtrArray) current = db_fetch_text(db, "SELECT DATABASE()", 1, error);
    if (current == NULL)
        return false;
    if (db_cell(current, 0, 0) == NULL)
        return FAIL(error, ERROR_USAGE, "the URL names no database; end it with /NAME");
    return true;
}

/* MariaDB gives a default as an expression; MySQL gives a constant bare. */
static char *default_expression(const DbColumn *column, const char *given, const char *extra, bool mariadb)
{
    if (given == NULL || column->generated || (mariadb && strcmp(given, "NULL") == 0))
        return NULL;
    if (mariadb || type_is_number(&column->type) || strstr(extra, "DEFAULT_GENERATED") != NULL ||
        (type_is_moment(&column->type) && g_str_has_prefix(given, "CURRENT_TIMESTAMP")))
        return g_strdup(given);
    GString *quoted = g_string_new(NULL);
    sql_append_standard_string(quoted, given, strlen(given));
    return g_string_free(quoted, FALSE);
}

GPtrArray *mysql_catalog_fetch(Db *db, const DbTable *table, const char *select, const char *rest, size_t width,
                               GError **error)
{
    g_autofree char *schema = schema_literal(db, table->schema);
    g_autofree char *name = sql_string(db->dialect, table->name);
    g_autofree char *query =
        g_strdup_printf("%s WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s %s", select, schema, name, rest);
    return db_fetch_text(db, query, width, error);
}

static bool read_columns(Db *db, DbTable *table, bool mariadb, GError **error)
{
    g_autoptr(GPtrArray) rows =
        mysql_catalog_fetch(db, table,
                            "SELECT COLUMN_NAME, COLUMN_TYPE, CHARACTER_SET_NAME, IS_NULLABLE, "
                            "COLUMN_DEFAULT, COALESCE(EXTRA, '') FROM information_schema.COLUMNS",
                            "ORDER BY ORDINAL_POSITION", 6, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        DbColumn *column = mysql_catalog_column(db_cell(rows, i, 0), db_cell(rows, i, 1), db_cell(rows, i, 2));
        const char *extra = db_cell(rows, i, 5);
        column->nullable = strcmp(db_cell(rows, i, 3), "YES") == 0;
        column->identity = strstr(extra, "auto_increment") != NULL;
        column->self_updating = strstr(extra, "on update") != NULL;
        column->generated = strstr(extra, " GENERATED") != NULL;
        column->default_sql = default_expression(column, db_cell(rows, i, 4), extra, mariadb);
        g_ptr_array_add(table->columns, column);
    }
    return rows != NULL;
}

static bool read_indexes(Db *db, DbTable *table, GError **error)
{
    g_autoptr(GPtrArray) rows = mysql_catalog_fetch(
        db, table, "SELECT INDEX_NAME, NON_UNIQUE, COLUMN_NAME, SUB_PART FROM information_schema.STATISTICS",
        "AND INDEX_TYPE NOT IN ('FULLTEXT', 'SPATIAL') ORDER BY INDEX_NAME, SEQ_IN_INDEX", 4, error);
    if (rows == NULL)
        return false;
    /* Indexes on expressions or prefixes are left out, except on a unique prefix, which makes its column unique. */
    g_autoptr(GHashTable) partial = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < rows->len; i++)
        if (db_cell(rows, i, 2) == NULL || (db_cell(rows, i, 3) != NULL && *db_cell(rows, i, 1) != '0'))
            g_hash_table_add(partial, (gpointer)db_cell(rows, i, 0));
    for (guint i = 0; i < rows->len; i++)
        if (!g_hash_table_contains(partial, db_cell(rows, i, 0)))
            db_table_index_column(table, db_cell(rows, i, 0), strcmp(db_cell(rows, i, 0), "PRIMARY") == 0,
                                  *db_cell(rows, i, 1) == '0', db_cell(rows, i, 2));
    return true;
}

/* MariaDB's JSON is a longtext with a constraint, which an account with only SELECT sees nowhere else. */
static bool find_json_columns(Db *db, DbTable *table, const char *name, GError **error)
{
    g_autoptr(GPtrArray) definition = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        DbColumn *column = table->columns->pdata[i];
        if (strcmp(column->type.name, "longtext") != 0)
            continue;
        g_autofree char *show = g_strconcat("SHOW CREATE TABLE ", name, NULL);
        if (definition == NULL)
            definition = db_fetch_text(db, show, 2, error);
        if (definition == NULL)
            return false;
        g_autofree char *quoted = sql_name(db->dialect, column->name);
        g_autofree char *constraint = sql_fill("CHECK (json_valid($))", quoted);
        if (strstr(db_cell(definition, 0, 1), constraint) != NULL && column->type.charset == NULL) {
            column->type.kind = TYPE_JSON;
            g_free(column->type.name);
            column->type.name = g_strdup("json");
        }
    }
    return true;
}

/* Column grants hide the other columns from the catalog, but make `SELECT *` fail. */
static bool find_hidden_columns(Db *db, DbTable *table, const char *name, GError **error)
{
    g_autofree char *select = sql_fill("SELECT * FROM $ LIMIT 0", name);
    g_autoptr(GError) refusal = NULL;
    table->hides_columns = !db_execute(db, select, &refusal);
    if (refusal == NULL || db->access_denied)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

bool mysql_catalog_describe(Db *db, DbTable *table, GError **error)
{
    g_autoptr(GPtrArray) rows = mysql_catalog_fetch(
        db, table, "SELECT TABLE_TYPE, TABLE_ROWS, VERSION() FROM information_schema.TABLES", "", 3, error);
    if (rows == NULL || rows->len == 0)
        return rows != NULL;
    const bool mariadb = strstr(db_cell(rows, 0, 2), "MariaDB") != NULL;
    table->is_view = strcmp(db_cell(rows, 0, 0), "VIEW") == 0;
    table->estimated_rows = db_cell_number(rows, 0, 1, UNBOUNDED);
    g_autofree char *name = sql_table(db->dialect, table->schema, table->name);
    if (!read_columns(db, table, mariadb, error))
        return false;
    if (!read_indexes(db, table, error))
        return false;
    if (!find_hidden_columns(db, table, name, error))
        return false;
    if (!mariadb || table->is_view || table->hides_columns)
        return true;
    return find_json_columns(db, table, name, error);
}
