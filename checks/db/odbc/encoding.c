#include "checks/db/odbc/encoding.h"

GString *odbc_encode(const OdbcSession *session, const char *text, size_t length, GError **error)
{
    if (session->quirks->narrow)
        return g_string_new_len(text, (gssize)length);
    gsize bytes = 0;
    g_autofree char *wide = g_convert(text, (gssize)length, G_BYTE_ORDER == G_LITTLE_ENDIAN ? "UTF-16LE" : "UTF-16BE",
                                      "UTF-8", NULL, &bytes, NULL);
    if (!wide) {
        error_set(error, ERROR_FAILED, "text that is not valid UTF-8 cannot be sent through this ODBC driver");
        return NULL;
    }
    return g_string_truncate(g_string_new_len(wide, (gssize)(bytes + sizeof(SQLWCHAR))), bytes);
}

/* Unlike a converter, this keeps NULs and lone surrogates, so that different texts stay different. */
void odbc_append_utf16(GString *out, const void *data, size_t bytes)
{
    const SQLWCHAR *units = data;
    for (size_t i = 0, count = bytes / sizeof *units; i < count; i++) {
        gunichar code = units[i];
        if ((code & 0xfc00) == 0xd800 && i + 1 < count && (units[i + 1] & 0xfc00) == 0xdc00)
            code = 0x10000 + ((code & 0x3ff) << 10) + (units[++i] & 0x3ffU);
        if (code < 0x80)
            g_string_append_c(out, (char)code);
        else
            g_string_append_unichar(out, code);
    }
}

char *odbc_decode(const OdbcSession *session, const void *text)
{
    if (session->quirks->narrow)
        return g_strdup(text);
    size_t count = 0;
    while (((const SQLWCHAR *)text)[count])
        count++;
    GString *out = g_string_new(NULL);
    odbc_append_utf16(out, text, count * sizeof(SQLWCHAR));
    return g_string_free(out, FALSE);
}
