#include "service/setup/init_connection.h"

#include "common/config_writer.h"
#include "service/config/store_url.h"

/* Each takes one name=value and the separator after it. Group 1 is the name. */
#define URL_OPTION "(?<=[?&])([^=&]*)=[^&]*(&?)"
#define ODBC_PAIR "(?<=^odbc:|;) *([^=;]*?) *= *(?:\\{(?:[^}]|\\}\\})*+\\} *|[^;]*)(;?)"

typedef struct {
    const char *side;
    GPtrArray *variables;
    bool had_password;
} UrlRedaction;

static void note_variable(GPtrArray *variables, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(variables, name, g_str_equal, NULL))
        g_ptr_array_add(variables, g_strdup(name));
}

static char *new_reference(const UrlRedaction *redaction, const char *name)
{
    g_autofree char *words = g_strconcat(redaction->side, "_", name, NULL);
    g_autofree char *variable = g_strcanon(g_ascii_strup(words, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
    note_variable(redaction->variables, variable);
    return g_strdup_printf("${%s}", variable);
}

/* The password moves to a setting of its own, where it needs no escaping. Other secrets keep their place. */
static gboolean redact_option(const GMatchInfo *match, GString *out, void *context)
{
    UrlRedaction *redaction = context;
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *written = g_match_info_fetch(match, 1);
    g_autofree char *separator = g_match_info_fetch(match, 2);
    g_autofree char *decoded = g_uri_unescape_string(written, NULL);
    g_autofree char *name = g_ascii_strdown(decoded ? decoded : written, -1);
    if (g_str_equal(name, "password") || g_str_equal(name, "pwd")) {
        redaction->had_password = true;
    } else if (g_regex_match_simple("pwd|pass(?!file)|secret|token|(?<!ssl)key$", name, G_REGEX_RAW, 0)) {
        g_autofree char *reference = new_reference(redaction, name);
        g_string_append_printf(out, "%s=%s%s", written, reference, separator);
    } else {
        g_autoptr(GString) kept = g_string_new(whole);
        g_string_replace(kept, "${", "$${", 0);
        g_string_append(out, kept->str);
    }
    return false;
}

static char *redact_url(const char *url, UrlRedaction *redaction)
{
    const bool odbc = g_ascii_strncasecmp(url, "odbc:", strlen("odbc:")) == 0;
    g_autoptr(GRegex) user = g_regex_new("^(\\w+://[^:@/]*):[^@/]+@", G_REGEX_RAW, 0, NULL);
    redaction->had_password = g_regex_match(user, url, 0, NULL);
    g_autofree char *rest = g_regex_replace(user, url, -1, 0, "\\1@", 0, NULL);
    g_autoptr(GRegex) pair = g_regex_new(odbc ? ODBC_PAIR : URL_OPTION, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    char *text = g_regex_replace_eval(pair, rest, -1, 0, 0, redact_option, redaction, NULL);
    if (!odbc && (g_str_has_suffix(text, "?") || g_str_has_suffix(text, "&")))
        text[strlen(text) - 1] = '\0';
    return text;
}

static void write_path(GString *out, const char *name, const char *prefix, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *value = g_strconcat(prefix, absolute, NULL);
    config_write_setting(out, name, value, true);
}

void init_write_connection(GString *out, const InitConnection *connection, GPtrArray *variables)
{
    const ConnectionSpec *spec = &connection->spec;
    const char *password = connection->password;
    UrlRedaction redaction = {.side = spec->name, .variables = variables};
    if (connection->written_url) {
        config_write_setting(out, "url", connection->written_url, false);
    } else if (store_sqlite_path(spec->url)) {
        write_path(out, "url", "sqlite:", store_sqlite_path(spec->url));
    } else {
        g_autofree char *url = redact_url(spec->url, &redaction);
        config_write_setting(out, "url", url, false);
    }
    if (password && g_regex_match_simple("^\\$\\{[^}]+\\}$", password, G_REGEX_RAW, 0)) {
        config_write_setting(out, "password", password, false);
        g_autofree char *name = g_strndup(password + strlen("${"), strlen(password) - strlen("${}"));
        if (!g_str_has_prefix(name, "file:"))
            note_variable(variables, name);
    } else if (password || redaction.had_password) {
        g_autofree char *reference = new_reference(&redaction, "password");
        config_write_setting(out, "password", reference, false);
    }
    if (spec->keytab)
        write_path(out, "keytab", "", spec->keytab);
    if (spec->ca_file)
        write_path(out, "ca_file", "", spec->ca_file);
    if (spec->dialect)
        config_write_setting(out, "dialect", spec->dialect, true);
}
