#include "checks/db/odbc/tagged.h"

char *odbc_tagged_expression(G_GNUC_UNUSED const DbType *type, const char *expression)
{
    return sql_fill("CASE typeof($) WHEN 'integer' THEN 'i' || $ WHEN 'real' THEN 'r' || printf('%!.20e', $) "
                    "WHEN 'blob' THEN 'b' || hex($) "
                    "WHEN 'text' THEN CASE WHEN instr($, char(0)) THEN 'h' || hex($) ELSE 't' || $ END END",
                    expression);
}

Value odbc_decode_tagged(char *text, size_t length)
{
    if (length == 0)
        return value_text(text, 0);
    char *rest = text + 1;
    switch (*text) {
    case 'i':
        return value_integer(g_ascii_strtoll(rest, NULL, 10));
    case 'r':
        return (Value){.kind = VALUE_FLOAT64, .real = g_ascii_strtod(rest, NULL)};
    case 'b':
        return value_bytes(rest, value_decode_hex(rest, rest, length - 1));
    case 'h':
        return value_text(rest, value_decode_hex(rest, rest, length - 1));
    default:
        return value_text(rest, length - 1);
    }
}
