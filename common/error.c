#include "common/error.h"

#include "common/secret.h"

GQuark recon_error_quark(void)
{
    return g_quark_from_static_string("odsrecon");
}

void error_set(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *scrubbed = secret_scrub(message);
    g_autofree char *valid = g_utf8_make_valid(scrubbed, -1);
    g_set_error_literal(error, RECON_ERROR, (int)kind, g_strchomp(valid));
}
