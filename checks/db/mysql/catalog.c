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

/* The server converts the Unicode sets and latin1 without loss. The name goes into SQL, so it must be a plain one. */
const char *mysql_legacy_charset(const char *charset)
{
    const bool is_legacy = charset != NULL && g_regex_match_simple("^(?!utf|ucs2|latin1$|binary)[a-z][a-z0-9]*\\z",
                                                                   charset, G_REGEX_RAW, 0);
    return is_legacy ? g_intern_string(charset) : NULL;
}

bool mysql_maps_to_replacement(const char *charset)
{
    return g_strcmp0(charset, "big5") == 0 || g_strcmp0(charset, "tis620") == 0;
}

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
    if (strcmp(bare, "set") == 0)
        type->notation = NOTATION_SET;
    type->padded = strcmp(bare, "char") == 0;
    type->is_unsigned = type_is_number(type) && (strstr(type->name, "unsigned") != NULL || strcmp(bare, "bit") == 0);
}

bool mysql_is_spatial(const char *name)
{
    static const char *const names[] = {
        "geometry",        "point",        "linestring",         "polygon",        "multipoint",
        "multilinestring", "multipolygon", "geometrycollection", "geomcollection", NULL};
    return g_strv_contains(names, name);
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
    if (strcmp(bare, "bit") == 0)
        type->notation = NOTATION_BITS;
    if (strcmp(bare, "inet4") == 0 || strcmp(bare, "inet6") == 0)
        type->notation = NOTATION_INET;
    if (mysql_is_spatial(bare))
        type->notation = NOTATION_GEOMETRY;
    if (type->kind == TYPE_TEXT)
        type->charset = mysql_legacy_charset(charset);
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

char *mysql_catalog_condition(const Db *db, const DbTable *table)
{
    g_autofree char *schema = schema_literal(db, table->schema);
    g_autofree char *name = sql_string(db->dialect, table->name);
    return g_strdup_printf("TABLE_SCHEMA = %s AND TABLE_NAME = %s", schema, name);
}
