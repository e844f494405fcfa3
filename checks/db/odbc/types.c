#include "checks/db/odbc/types.h"

#include "checks/db/mysql/catalog.h"
#include "checks/db/sqlite/dialect.h"

#include <string.h>

enum { SQL_SERVER_TIME = -154, SQL_SERVER_INSTANT = -155, MAX_ORACLE_FLOAT_BITS = 126 };

/* The precision and scale that psqlODBC reports for a numeric that has none. */
enum { PSQLODBC_PRECISION = 28, PSQLODBC_SCALE = 6 };

#define DIGITS_PER_BIT 0.30103

static const struct {
    int64_t sql_type;
    TypeKind kind;
    int64_t bits;
} by_code[] = {
    {SQL_BIT, TYPE_BOOLEAN, 0},
    {SQL_TINYINT, TYPE_INTEGER, 8},
    {SQL_SMALLINT, TYPE_INTEGER, 16},
    {SQL_INTEGER, TYPE_INTEGER, 32},
    {SQL_BIGINT, TYPE_INTEGER, 64},
    {SQL_NUMERIC, TYPE_DECIMAL, 0},
    {SQL_DECIMAL, TYPE_DECIMAL, 0},
    {SQL_REAL, TYPE_FLOAT32, 0},
    {SQL_FLOAT, TYPE_FLOAT64, 0},
    {SQL_DOUBLE, TYPE_FLOAT64, 0},
    {SQL_CHAR, TYPE_TEXT, 0},
    {SQL_VARCHAR, TYPE_TEXT, 0},
    {SQL_LONGVARCHAR, TYPE_TEXT, 0},
    {SQL_WCHAR, TYPE_TEXT, 0},
    {SQL_WVARCHAR, TYPE_TEXT, 0},
    {SQL_WLONGVARCHAR, TYPE_TEXT, 0},
    {SQL_BINARY, TYPE_BINARY, 0},
    {SQL_VARBINARY, TYPE_BINARY, 0},
    {SQL_LONGVARBINARY, TYPE_BINARY, 0},
    {SQL_TYPE_DATE, TYPE_DATE, 0},
    {SQL_TYPE_TIME, TYPE_TIME, 0},
    {SQL_TYPE_TIMESTAMP, TYPE_TIMESTAMP, 0},
    {SQL_GUID, TYPE_UUID, 0},
    {SQL_SERVER_TIME, TYPE_TIME, 0},
    {SQL_SERVER_INSTANT, TYPE_INSTANT, 0},
};

/* Types that ODBC's codes cannot tell apart. The first pattern that matches the name decides. */
static const struct {
    const char *pattern;
    OdbcEngine engine; /* ENGINE_UNKNOWN for any */
    TypeKind kind;
} by_name[] = {
    {"timestamp*with*out time zone", ENGINE_UNKNOWN, TYPE_TIMESTAMP},
    {"timestamp*with* time zone", ENGINE_UNKNOWN, TYPE_INSTANT},
    {"datetime*with* time zone", ENGINE_DAMENG, TYPE_INSTANT},
    {"timestamptz", ENGINE_UNKNOWN, TYPE_INSTANT},
    {"time* time zone", ENGINE_UNKNOWN, TYPE_OTHER},
    {"timetz", ENGINE_UNKNOWN, TYPE_OTHER},
    {"json", ENGINE_UNKNOWN, TYPE_JSON},
    {"jsonb", ENGINE_UNKNOWN, TYPE_JSON},
    {"uuid", ENGINE_UNKNOWN, TYPE_UUID},
    {"bool", ENGINE_UNKNOWN, TYPE_BOOLEAN},
    {"boolean", ENGINE_UNKNOWN, TYPE_BOOLEAN},
    {"money", ENGINE_POSTGRESQL, TYPE_DECIMAL},
    {"_*", ENGINE_POSTGRESQL, TYPE_OTHER},
    {"timestamp*", ENGINE_MYSQL, TYPE_INSTANT},
    {"bit*", ENGINE_MYSQL, TYPE_INTEGER},
    {"datetimeoffset", ENGINE_SQL_SERVER, TYPE_INSTANT},
    {"number", ENGINE_ORACLE, TYPE_DECIMAL},
    {"float", ENGINE_ORACLE, TYPE_DECIMAL},
    {"binary_float", ENGINE_ORACLE, TYPE_FLOAT32},
    {"binary_double", ENGINE_ORACLE, TYPE_FLOAT64},
};

static void find_kind(const OdbcSession *session, int64_t sql_type, DbType *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(by_code); i++) {
        if (by_code[i].sql_type == sql_type) {
            type->kind = by_code[i].kind;
            type->length = by_code[i].bits ? by_code[i].bits : UNBOUNDED;
        }
    }
    if (session->empty_is_null && type->kind == TYPE_DATE)
        type->kind = TYPE_TIMESTAMP;
    for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++) {
        if ((by_name[i].engine == ENGINE_UNKNOWN || by_name[i].engine == session->engine) &&
            g_pattern_match_simple(by_name[i].pattern, type->name)) {
            type->kind = by_name[i].kind;
            return;
        }
    }
}

/* Oracle's FLOAT(n), and its NUMBER without bounds, are decimals that ODBC calls floats. */
static void bound_decimal(const OdbcSession *session, const OdbcColumn *described, DbType *type)
{
    if (described->sql_type == SQL_NUMERIC || described->sql_type == SQL_DECIMAL) {
        bool made_up = session->engine == ENGINE_POSTGRESQL && described->size == PSQLODBC_PRECISION &&
                       described->places == PSQLODBC_SCALE;
        bool bounded = described->size > 0 && described->places >= 0 && !made_up;
        type->precision = bounded ? (int32_t)described->size : UNBOUNDED;
        type->scale = bounded ? (int32_t)described->places : UNBOUNDED;
    } else if (g_str_equal(type->name, "float")) {
        type->digits =
            (int32_t)((double)(described->size > 0 ? described->size : MAX_ORACLE_FLOAT_BITS) * DIGITS_PER_BIT);
    }
}

static bool is_long(int64_t sql_type)
{
    return sql_type == SQL_LONGVARCHAR || sql_type == SQL_WLONGVARCHAR || sql_type == SQL_LONGVARBINARY;
}

/* Drivers make up a size for types that have none, so it counts only where the name is that of a bounded type. */
static void bound_string(const OdbcColumn *described, DbType *type)
{
    bool bounded = !is_long(described->sql_type) && g_regex_match_simple("char|binary|raw", type->name, G_REGEX_RAW, 0);
    type->length = bounded && described->size > 0 ? described->size : UNBOUNDED;
    type->is_enum = g_str_equal(type->name, "enum") || g_str_equal(type->name, "set");
    if (g_str_equal(type->name, "set"))
        type->notation = NOTATION_SET;
    type->padded = (described->sql_type == SQL_CHAR || described->sql_type == SQL_WCHAR) && bounded;
}

static void add_bounds_to_name(const OdbcColumn *described, DbType *type)
{
    g_autofree char *bare = g_steal_pointer(&type->name);
    bool is_string = type->kind == TYPE_TEXT || type->kind == TYPE_BINARY;
    if (strchr(bare, '('))
        type->name = g_steal_pointer(&bare);
    else if (type->precision != UNBOUNDED)
        type->name = g_strdup_printf("%s(%d,%d)", bare, type->precision, type->scale);
    else if ((type->digits != UNBOUNDED && described->size > 0) || (is_string && type->length != UNBOUNDED))
        type->name = g_strdup_printf("%s(%" G_GINT64_FORMAT ")", bare, described->size);
    else
        type->name = g_strdup(bare);
}

DbColumn *odbc_column_new(const OdbcSession *session, const OdbcColumn *described)
{
    g_autofree char *name = g_ascii_strdown(described->type_name ? described->type_name : "", -1);
    /* SQLite's driver calls every expression a bare varchar. */
    if (session->engine == ENGINE_SQLITE)
        return sqlite_column(described->name, g_str_equal(name, "varchar") ? NULL : name);
    if (session->engine == ENGINE_MYSQL && mysql_is_spatial(name))
        return mysql_catalog_column(described->name, name, NULL);

    DbColumn *column = db_column_new(described->name, TYPE_OTHER, name);
    DbType *type = &column->type;
    find_kind(session, described->sql_type, type);
    if (type->kind == TYPE_DECIMAL)
        bound_decimal(session, described, type);
    else if (type->kind == TYPE_TEXT || type->kind == TYPE_BINARY)
        bound_string(described, type);
    else if (type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP || type->kind == TYPE_INSTANT)
        type->scale = (int32_t)MAX(described->places, UNBOUNDED);
    if (type->kind == TYPE_TIMESTAMP && g_str_equal(name, "date"))
        type->scale = 0;
    type->is_unsigned =
        strstr(name, "unsigned") || (session->engine == ENGINE_SQL_SERVER && g_str_equal(name, "tinyint"));
    add_bounds_to_name(described, type);
    return column;
}
