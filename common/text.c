#include "common/text.h"

#include "common/json_util.h"

#include <string.h>

#define ELLIPSIS "…"

bool text_is_hidden(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_line(const char *text, size_t max_bytes)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at && line->len <= max_bytes; at = g_utf8_next_char(at))
        g_string_append_unichar(line, text_is_hidden(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at));
    if (line->len > max_bytes) {
        const char *end = g_utf8_find_prev_char(line->str, line->str + max_bytes - strlen(ELLIPSIS) + 1);
        g_string_append(g_string_truncate(line, (gsize)(end - line->str)), ELLIPSIS);
    }
    return g_string_free(line, FALSE);
}

char *text_break_links(const char *text)
{
    GString *out = g_string_new(text);
    g_string_replace(out, "://", "：//", 0);
    return g_string_free(out, FALSE);
}

char *text_escape_chat(const char *text)
{
    const gunichar to_full_width = 0xFF21 - 'A';
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (strchr("<>@[]", *at))
            g_string_append_unichar(out, (gunichar)*at + to_full_width);
        else
            g_string_append_c(out, *at);
    }
    return text_break_links(out->str);
}

static bool needs_shell_escape(const char *at)
{
    return strchr("<>@[]", *at) || g_str_has_prefix(at, "://") || text_is_hidden(g_utf8_get_char(at));
}

static void append_escaped_word(GString *out, const char *word)
{
    g_string_append(out, "$'");
    for (const char *at = word; *at; at = g_utf8_next_char(at)) {
        const bool escape = needs_shell_escape(at) || *at == '\'' || *at == '\\';
        for (const char *byte = at; byte < g_utf8_next_char(at); byte++)
            g_string_append_printf(out, escape ? "\\%03o" : "%c", (unsigned char)*byte);
    }
    g_string_append_c(out, '\'');
}

void text_append_shell_word(GString *out, const char *word)
{
    g_autofree char *valid = g_utf8_make_valid(word, -1);
    bool plain = *valid != '\0';
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (needs_shell_escape(at)) {
            append_escaped_word(out, valid);
            return;
        }
        plain = plain && (g_unichar_isalnum(g_utf8_get_char(at)) || strchr("_-./:", *at));
    }
    g_autofree char *quoted = g_shell_quote(valid);
    g_string_append(out, plain ? valid : quoted);
}

char *text_json_escape(const char *text)
{
    g_autoptr(json_t) string = json_string(text);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    return quoted ? g_strndup(quoted + 1, strlen(quoted) - 2) : g_strdup("");
}

char *instant_rfc3339(int64_t micros)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(micros / G_USEC_PER_SEC);
    return g_date_time_format(time, "%Y-%m-%dT%H:%M:%SZ");
}
