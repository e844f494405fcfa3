#include "common/config_writer.h"

#include "common/terminal.h"

bool config_can_hold(const char *text)
{
    g_autofree char *safe = terminal_safe(text);
    return *text && g_str_equal(safe, text);
}

void config_write_string(GString *out, const char *text, bool verbatim)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) escaped = g_string_new(valid);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    if (verbatim)
        g_string_replace(escaped, "${", "$${", 0);
    g_string_replace(escaped, "*/", "*\\x2f", 0); /* it may stand in a comment */
    g_string_append_c(out, '"');
    for (const char *at = escaped->str; *at; at++)
        g_string_append_printf(out, g_ascii_iscntrl(*at) ? "\\x%02x" : "%c", *at);
    g_string_append_c(out, '"');
}

void config_write_setting(GString *out, const char *name, const char *value, bool verbatim)
{
    if (!value)
        return;
    g_string_append_printf(out, " %s = ", name);
    config_write_string(out, value, verbatim);
    g_string_append_c(out, ';');
}

void config_write_list(GString *out, const char *name, const GPtrArray *values)
{
    if (values->len == 0)
        return;
    g_string_append_printf(out, " %s = [", name);
    for (guint i = 0; i < values->len; i++)
        config_write_string(g_string_append(out, i > 0 ? ", " : ""), values->pdata[i], true);
    g_string_append(out, "];");
}
