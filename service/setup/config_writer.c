#include "service/setup/config_writer.h"

void config_write_string(GString *out, const char *text, bool verbatim)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) escaped = g_string_new(valid);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    if (verbatim)
        g_string_replace(escaped, "${", "$${", 0);
    g_string_append_printf(out, "\"%s\"", escaped->str);
}

void config_write_setting(GString *out, const char *name, const char *value, bool verbatim)
{
    if (!value)
        return;
    g_string_append_printf(out, " %s = ", name);
    config_write_string(out, value, verbatim);
    g_string_append_c(out, ';');
}
