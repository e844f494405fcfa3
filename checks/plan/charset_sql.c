#include "checks/plan/charset_sql.h"

enum { FIRST_CONTROL = 0x80, CONTROLS = 32 };

static const char *const postgresql_names[] = {
    [BYTES_LATIN1] = "LATIN1", [BYTES_CP1252] = "WIN1252", [BYTES_GBK] = "GB18030"};

gunichar cp1252_character(uint8_t byte)
{
    static const gunichar2 characters[CONTROLS] = {0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021,
                                                   0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D, 0x017D, 0x008F,
                                                   0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                                   0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    return byte >= FIRST_CONTROL && byte < FIRST_CONTROL + CONTROLS ? characters[byte - FIRST_CONTROL] : byte;
}

bool charset_sql_has_translate(const SqlOperand *text)
{
    return operand_is_on(text, "postgresql trino hive spark");
}

static char *translate_controls(const SqlOperand *text, bool to_cp1252)
{
    const bool is_trino = operand_is_on(text, "trino");
    g_autoptr(GString) hex = g_string_new(NULL);
    g_autoptr(GString) printable = g_string_new("'");
    for (int byte = FIRST_CONTROL; byte < FIRST_CONTROL + CONTROLS; byte++) {
        if (cp1252_character((uint8_t)byte) == (gunichar)byte)
            continue;
        g_string_append_printf(hex, "%s%02x", is_trino ? "c2" : "", byte);
        g_string_append_unichar(printable, cp1252_character((uint8_t)byte));
    }
    g_string_append_c(printable, '\'');
    g_autofree char *controls =
        sql_fill(is_trino                            ? "from_utf8(from_hex('$'))"
                 : operand_is_on(text, "postgresql") ? "convert_from(decode('$', 'hex'), 'LATIN1')"
                                                     : "decode(unhex('$'), 'ISO-8859-1')",
                 hex->str);
    return g_strdup_printf("translate(%s, %s, %s)", text->sql, to_cp1252 ? controls : printable->str,
                           to_cp1252 ? printable->str : controls);
}

static char *replace_controls(const SqlOperand *text, bool to_cp1252)
{
    const bool is_mysql = operand_is_on(text, "mysql");
    g_autofree char *start = sql_fill(is_mysql ? "convert($ using utf8mb4)" : "$", text->sql);
    GString *sql = g_string_new(start);
    for (int byte = FIRST_CONTROL; byte < FIRST_CONTROL + CONTROLS; byte++) {
        if (cp1252_character((uint8_t)byte) == (gunichar)byte)
            continue;
        g_autoptr(GString) printable = g_string_new("'");
        g_string_append_c(g_string_append_unichar(printable, cp1252_character((uint8_t)byte)), '\'');
        g_autofree char *control =
            is_mysql ? g_strdup_printf("_utf8mb4 0xc2%02x", byte) : g_strdup_printf("char(%d)", byte);
        g_string_append_printf(g_string_prepend(sql, "replace("), ", %s, %s)", to_cp1252 ? control : printable->str,
                               to_cp1252 ? printable->str : control);
    }
    return g_string_free(sql, false);
}

char *charset_sql_exchange_controls(const SqlOperand *text, bool to_cp1252)
{
    if (charset_sql_has_translate(text))
        return translate_controls(text, to_cp1252);
    return operand_is_on(text, "mysql sqlite") ? replace_controls(text, to_cp1252) : NULL;
}

char *charset_sql_misread_utf8(const SqlOperand *text, ByteCharset charset)
{
    const bool is_mysql = operand_is_on(text, "mysql");
    if (!operand_is_on(text, "postgresql mysql hive spark"))
        return NULL;
    g_autofree char *sql =
        sql_fill(is_mysql                            ? "convert(cast(convert($ using utf8mb4) as binary) using latin1)"
                 : operand_is_on(text, "postgresql") ? "convert_from(convert_to($, 'UTF8'), 'LATIN1')"
                                                     : "decode(encode($, 'UTF-8'), 'ISO-8859-1')",
                 text->sql);
    if (charset == (is_mysql ? BYTES_CP1252 : BYTES_LATIN1))
        return g_steal_pointer(&sql);
    const SqlOperand misread = {.engine = text->engine, .type = text->type, .sql = sql};
    return charset_sql_exchange_controls(&misread, charset == BYTES_CP1252);
}

char *charset_sql_recover_utf8(const SqlOperand *text, ByteCharset charset)
{
    if (operand_is_on(text, "mysql") && charset == BYTES_CP1252)
        return sql_fill("if(hex(convert(cast($ as binary) using utf8mb4)) = hex($), "
                        "convert(cast($ as binary) using utf8mb4), convert($ using utf8mb4))",
                        text->sql);
    if (!operand_is_on(text, "postgresql"))
        return NULL;
    g_autofree char *latin1 = charset == BYTES_CP1252 ? translate_controls(text, false) : g_strdup(text->sql);
    return sql_fill("convert_from(convert_to($, 'LATIN1'), 'UTF8')", latin1);
}

/* Only a SQL_ASCII database has text of this sort, and convert_from() converts nothing there. */
char *charset_sql_decode(const SqlOperand *bytes, ByteCharset charset)
{
    if (operand_is_on(bytes, "mysql") && charset != BYTES_GBK)
        return sql_fill("convert($ using latin1)", bytes->sql);
    if (!operand_is_on(bytes, "postgresql"))
        return NULL;
    g_autofree char *raw = sql_fill(bytes->type->kind == TYPE_BINARY ? "$" : "convert_to($, 'SQL_ASCII')", bytes->sql);
    return g_strdup_printf("convert_from(convert(%s, '%s', 'UTF8'), 'UTF8')", raw, postgresql_names[charset]);
}

char *charset_sql_encode(const SqlOperand *text, ByteCharset charset)
{
    if (!operand_is_on(text, "postgresql"))
        return NULL;
    return g_strdup_printf("convert_to(%s, '%s')", text->sql, postgresql_names[charset]);
}
