#include "checks/db/mysql/dialect.h"

#include "checks/db/mysql/catalog.h"

#include <inttypes.h>

/* The server's own timeout is this much longer than ours. It ends the query if this process has died. */
enum { TIMEOUT_MARGIN_SECONDS = 5 };

/*
 * MySQL and MariaDB name the statement timeout differently, and each skips the other's versioned comment. NAMES is not
 * first, because ODBC drivers refuse a statement that begins SET NAMES.
 */
static bool prepare_session(Db *db, GError **error)
{
    const int64_t seconds = db->spec->query_timeout / G_TIME_SPAN_SECOND + TIMEOUT_MARGIN_SECONDS;
    g_autofree char *settings = g_strdup_printf(
        "SET sql_mode = '', NAMES utf8mb4, time_zone = '+00:00', sql_select_limit = 18446744073709551615, "
        "sql_big_selects = 1, sql_quote_show_create = 1, sql_auto_is_null = 0, autocommit = 1, net_write_timeout = 600"
        " /*M!100101 , max_statement_time = %" PRId64 " */ /*!50708 , max_execution_time = %" PRId64 " */",
        seconds, seconds * 1000);
    if (!db_execute(db, settings, error))
        return false;
    return db_execute(db, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY", error);
}

/* A FLOAT is printed to six digits unless it is made a DOUBLE. */
static char *read_expression(const DbType *type, const char *expression)
{
    const char *pattern = "$";
    if (type->kind == TYPE_FLOAT32)
        pattern = "($ + 0e0)";
    else if (type->kind == TYPE_INTEGER && g_str_has_prefix(type->name, "bit"))
        pattern = "($ + 0)";
    else if (type->charset != NULL)
        pattern = "CAST($ AS BINARY)";
    return sql_fill(pattern, expression);
}

static void append_hex(GString *out, const char *introducer, const char *data, size_t length)
{
    g_string_append_printf(out, "%sX'", introducer);
    value_append_hex(out, data, length);
    g_string_append_c(out, '\'');
}

/* Hex means the same with and without NO_BACKSLASH_ESCAPES. */
static void append_literal(GString *out, const DbType *type, const Value *value)
{
    Value shown = *value;
    if (value->kind == VALUE_INSTANT && moment_is_finite(value->moment))
        shown = value_moment(VALUE_TIMESTAMP, (Moment){.seconds = value->moment.seconds + type->utc_offset,
                                                       .picos = value->moment.picos});
    if (value->kind == VALUE_FLOAT32 && type->kind == TYPE_FLOAT32)
        shown.kind = VALUE_FLOAT64; /* comparisons are made as DOUBLE */
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, &shown);
    if (type_is_number(type) && sql_is_plain_number(type, &shown))
        g_string_append_printf(out, "%s%s", text->str, type_is_float(type) && !strchr(text->str, 'e') ? "e0" : "");
    else if (value->kind == VALUE_BYTES && type->kind != TYPE_UUID)
        append_hex(out, "", value->data, value->length);
    else if (sql_is_plain_text(text->str, text->len) && strchr(text->str, '\\') == NULL)
        sql_append_standard_string(out, text->str, text->len);
    else
        append_hex(out, "_utf8mb4 ", text->str, text->len);
}

static bool estimate_rows(Db *db, const char *select, int64_t *rows, GError **error)
{
    g_autofree char *explain = g_strconcat("EXPLAIN FORMAT=JSON ", select, NULL);
    g_autoptr(GPtrArray) plan = db_fetch_text(db, explain, 1, error);
    if (plan == NULL)
        return false;
    g_autoptr(GRegex) pattern =
        g_regex_new("\"(?:rows|rows_examined_per_scan|estimated_rows)\": (\\d+)", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(pattern, plan->len > 0 ? db_cell(plan, 0, 0) : "", 0);
    *rows = g_strv_length(parts) > 1 ? g_ascii_strtoll(parts[1], NULL, 10) : UNBOUNDED;
    return true;
}

/* InnoDB keeps rows in primary-key order; a range of another index costs a lookup for each row. */
static bool is_stored_in_order(G_GNUC_UNUSED Db *db, const DbTable *table, const char *column, bool *yes,
                               G_GNUC_UNUSED GError **error)
{
    *yes = true;
    for (guint i = 0; i < table->indexes->len; i++) {
        const DbIndex *index = table->indexes->pdata[i];
        if (index->primary)
            *yes = strcmp(index->columns->pdata[0], column) == 0;
    }
    return true;
}

#define AS_TEXT(value) "CAST(" value " AS CHAR)"

/*
 * A FLOAT prints with six digits. If those do not read back as the same value, its full text gets a control character
 * as a prefix, so that it cannot match another value's text.
 */
static const char *number_pattern(const DbType *type)
{
    if (type->kind == TYPE_FLOAT32)
        return "IF(CAST(CAST($ AS CHAR) AS FLOAT) = $ AND $ = CAST($ AS FLOAT), CAST(CAST($ AS FLOAT) AS CHAR), "
               "CONCAT(_utf8mb4 X'03', $ + 0e0))";
    if (type->kind == TYPE_FLOAT64)
        return AS_TEXT("$ + 0e0");
    if (type->kind == TYPE_DECIMAL)
        return "IF(LOCATE('.', $) > 0, TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM CAST($ + 0 AS CHAR))), "
               "CAST($ + 0 AS CHAR))";
    return AS_TEXT("$ + 0");
}

static const char *text_form_pattern(const DbType *type, SqlTextForm form)
{
    switch (form) {
    case TEXT_FORM_TEXT:
        /* A '?' may stand for a character that the server could not convert. */
        return type->charset == NULL ? "CONVERT($ USING utf8mb4)"
                                     : "IF(LOCATE(X'3f', CAST(CONVERT($ USING utf8mb4) AS BINARY)) = 0, "
                                       "CONVERT($ USING utf8mb4), NULL)";
    case TEXT_FORM_NUMBER:
        return number_pattern(type);
    case TEXT_FORM_FIXED:
        return AS_TEXT("$ + 0");
    case TEXT_FORM_HEX:
        return "LOWER(HEX($))";
    case TEXT_FORM_TIME:
        return AS_TEXT("CAST($ AS TIME(6))");
    case TEXT_FORM_TIMESTAMP:
        return "DATE_FORMAT($, '%Y-%m-%d %H:%i:%s.%f')";
    case TEXT_FORM_NATIVE:
        return type_is_float(type)       ? AS_TEXT("$ + 0e0")
               : type_is_number(type)    ? AS_TEXT("$ + 0")
               : type->kind == TYPE_JSON ? "CONVERT($ USING utf8mb4)"
                                         : "HEX(CAST($ AS BINARY))";
    default:
        return AS_TEXT("$");
    }
}

static char *shift(const char *expression, int32_t seconds)
{
    return g_strdup_printf("(%s + INTERVAL %d SECOND)", expression, seconds);
}

static char *text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    const bool in_session_zone = type->kind == TYPE_INSTANT && type->utc_offset != 0;
    g_autofree char *value = in_session_zone ? shift(expression, -type->utc_offset) : g_strdup(expression);
    return sql_fill(text_form_pattern(type, form), value);
}

static char *concat(const GPtrArray *texts)
{
    GString *joined = g_string_new("CONCAT(");
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", i > 0 ? ", " : "", (const char *)texts->pdata[i]);
    return g_string_free(g_string_append_c(joined, ')'), FALSE);
}

static const ChecksumSql checksums = {
    .text_form = text_form,
    .concat = concat,
    .shift = shift,
    .length = "CHAR_LENGTH($)",
    .trim = "TRIM(TRAILING ' ' FROM $)",
    .wide = "$",
    .hash = {[HASH_MD5] = "CAST(CONV(LEFT(MD5($), 15), 16, 10) AS UNSIGNED)",
             [HASH_SHA256] = "CAST(CONV(LEFT(SHA2($, 256), 15), 16, 10) AS UNSIGNED)",
             [HASH_CRC32] = "CRC32($)"},
};

const Dialect dialect_mysql = {
    .name = "mysql",
    .quote_open = '`',
    .quote_close = '`',
    .prepare_session = prepare_session,
    .list_tables = mysql_catalog_list,
    .schema_of = "SELECT DATABASE()",
    .catalog_id = "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id)",
    .describe_table = mysql_catalog_describe,
    .read_expression = read_expression,
    .append_literal = append_literal,
    .set_offset = "SET time_zone = '$'",
    .modulo = "MOD($, #)",
    .large_length = "CHAR_LENGTH($)",
    .large_head = "LEFT($, 1024)",
    .seek_row = "LIMIT $, 1",
    .estimate_rows = estimate_rows,
    .is_stored_in_order = is_stored_in_order,
    .count_active_queries = "SELECT VARIABLE_VALUE - 1 FROM /*M!100101 information_schema.global_status */ "
                            "/*!50708 performance_schema.global_status */ WHERE VARIABLE_NAME = 'Threads_running'",
    .begin = "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';\n"
             "START TRANSACTION;",
    .exact_text = "CAST(CONVERT($ USING utf8mb4) AS BINARY)",
    .checksums = &checksums,
};
