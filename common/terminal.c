#include "common/terminal.h"

#include "common/text.h"

#include <string.h>
#include <unistd.h>

enum { NO_BREAK_SPACE = 0xA0 };

bool terminal_is_interactive(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool has_colour(FILE *stream)
{
    const char *no_color = g_getenv("NO_COLOR");
    return !(no_color && *no_color) && terminal_is_interactive(stream);
}

static bool is_invisible(gunichar character)
{
    return text_is_hidden(character) || character == NO_BREAK_SPACE;
}

char *terminal_safe(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n')
            g_string_append(out, "\\n");
        else if (character == '\r')
            g_string_append(out, "\\r");
        else if (character == '\t')
            g_string_append(out, "\\t");
        else if (is_invisible(character))
            g_string_append_printf(out, "\\u%04x", character);
        else if (strncmp(at, "{setValue(", strlen("{setValue(")) == 0)
            g_string_append(out, "\\u007b"); /* DolphinScheduler obeys this marker anywhere in a task's log */
        else
            g_string_append_unichar(out, character);
    }
    return g_string_free(out, false);
}

static size_t character_width(gunichar character)
{
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t terminal_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(g_utf8_get_char(text));
    return width;
}

char *terminal_clip(const char *text, size_t width)
{
    g_autofree char *safe = terminal_safe(text);
    if (terminal_width(safe) <= width)
        return g_steal_pointer(&safe);
    const char *end = safe;
    for (size_t used = 0; (used += character_width(g_utf8_get_char(end))) < width;)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s…", (int)(end - safe), safe);
}

void terminal_print(FILE *stream, Style style, const char *format, ...)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",      [STYLE_GOOD] = "32",
        [STYLE_NOTICE] = "36", [STYLE_WARNING] = "33", [STYLE_BAD] = "1;31",
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    size_t leading = strspn(format, "\n");
    size_t trailing = 0;
    for (size_t end = strlen(format); end > leading && format[end - 1] == '\n'; end--)
        trailing++;
    text[strlen(text) - trailing] = '\0';
    g_autofree char *safe = terminal_safe(text + leading);
    const char *ending = format + strlen(format) - trailing;
    if (codes[style] && *safe && has_colour(stream))
        fprintf(stream, "%.*s\033[%sm%s\033[0m%s", (int)leading, format, codes[style], safe, ending);
    else
        fprintf(stream, "%.*s%s%s", (int)leading, format, safe, ending);
}
