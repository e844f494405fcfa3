#include "service/setup/datax/lenient_json.h"

typedef struct {
    const char *text;
    const char *at;
    guint values;
    GError **error;
} JsonScan;

static bool refuse(const JsonScan *scan, const char *place, const char *why)
{
    guint line = 1;
    for (const char *at = scan->text; at < place; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return FAIL(scan->error, ERROR_USAGE, "line %u is not valid JSON: %s", line, why);
}

/* Also skips comments, and any of `separators`. */
static bool skip_space(JsonScan *scan, const char *separators)
{
    for (;;) {
        const char *at = scan->at;
        if (g_ascii_isspace(*at) || (*at && strchr(separators, *at))) {
            scan->at++;
        } else if (at[0] == '/' && at[1] == '/') {
            scan->at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                return refuse(scan, at, "a comment is not closed");
            scan->at = end + 2;
        } else {
            return true;
        }
    }
}

/* The four digits of \uXXXX, or 0. */
static gunichar code_unit(const char *at)
{
    gunichar unit = 0;
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return 0;
        unit = unit * 16 + (gunichar)g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

static bool read_escape(JsonScan *scan, GString *out)
{
    static const char letters[] = "\"'\\/bfnrtv", meanings[] = "\"'\\/\b\f\n\r\t\v";
    const char *letter = scan->at[1] ? strchr(letters, scan->at[1]) : NULL;
    if (letter || (scan->at[1] >= '0' && scan->at[1] <= '7')) {
        /* \001 is how people write Hive's field separator. */
        g_string_append_c(out, letter ? meanings[letter - letters] : '\1');
        scan->at += 2;
        return true;
    }
    if (g_str_has_prefix(scan->at, "\\u0000") || (scan->at[1] == 'x' && g_ascii_isxdigit(scan->at[2]))) {
        g_string_append_c(out, '\1');
        scan->at += 2;
        return true;
    }
    gunichar character = code_unit(scan->at);
    if (character == 0)
        return refuse(scan, scan->at, "a backslash starts no known escape");
    scan->at += 6;
    const gunichar low = code_unit(scan->at);
    if (character >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
        character = 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
        scan->at += 6;
    }
    g_string_append_unichar(out, character);
    return true;
}

static bool read_quoted(JsonScan *scan, GString *out)
{
    const char *opening = scan->at++;
    while (*scan->at != *opening) {
        if (*scan->at == '\0')
            return refuse(scan, opening, "a string is not closed");
        if (*scan->at != '\\')
            g_string_append_c(out, *scan->at++);
        else if (!read_escape(scan, out))
            return false;
    }
    scan->at++;
    return true;
}

/* A number, a name, true, or a variable, whose brackets belong to it. */
static bool read_bare(JsonScan *scan, GString *out)
{
    const char *start = scan->at;
    while (g_ascii_isalnum(*scan->at) || (*scan->at && strchr("_+-.$", *scan->at))) {
        const bool opens = scan->at[0] == '$' && (scan->at[1] == '{' || scan->at[1] == '[');
        scan->at += opens ? strcspn(scan->at, "}]\n") : 0;
        scan->at += *scan->at != '\0';
    }
    g_string_append_len(out, start, scan->at - start);
    return out->len > 0 || refuse(scan, start, *start ? "a name or a value is expected" : "it ends too early");
}

static char *read_text(JsonScan *scan)
{
    const char *start = scan->at;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!(*start == '"' || *start == '\'' ? read_quoted(scan, out) : read_bare(scan, out)))
        return NULL;
    if (g_utf8_validate(out->str, -1, NULL))
        return g_string_free(g_steal_pointer(&out), false);
    refuse(scan, start, "a string is not UTF-8; save the file as UTF-8");
    return NULL;
}

static json_t *read_value(JsonScan *scan, guint depth);

static bool read_member(JsonScan *scan, json_t *object, guint depth)
{
    g_autofree char *name = read_text(scan);
    if (!name || !skip_space(scan, ""))
        return false;
    if (*scan->at != ':')
        return refuse(scan, scan->at, "a colon is expected");
    scan->at++;
    return json_object_set_new(object, name, read_value(scan, depth)) == 0;
}

static bool read_items(JsonScan *scan, json_t *container, guint depth)
{
    const char closing = json_is_object(container) ? '}' : ']';
    if (depth > LENIENT_JSON_MAX_DEPTH)
        return FAIL(scan->error, ERROR_USAGE, "its brackets nest more than %d deep", LENIENT_JSON_MAX_DEPTH);
    scan->at++;
    while (skip_space(scan, ",")) {
        if (*scan->at == closing) {
            scan->at++;
            return true;
        }
        if (++scan->values > LENIENT_JSON_MAX_VALUES)
            return FAIL(scan->error, ERROR_USAGE, "it has more than %d values", LENIENT_JSON_MAX_VALUES);
        const bool ok = closing == '}' ? read_member(scan, container, depth)
                                       : json_array_append_new(container, read_value(scan, depth)) == 0;
        if (!ok || !skip_space(scan, ""))
            return false;
        /* DataX lets a comma be left out between the items of a list. */
        if (closing == '}' && *scan->at != ',' && *scan->at != '}')
            return refuse(scan, scan->at, *scan->at ? "a comma is expected" : "it ends too early");
    }
    return false;
}

static json_t *read_value(JsonScan *scan, guint depth)
{
    if (!skip_space(scan, ""))
        return NULL;
    const char first = *scan->at;
    if (first == '{' || first == '[') {
        g_autoptr(json_t) container = first == '{' ? json_object() : json_array();
        return read_items(scan, container, depth + 1) ? g_steal_pointer(&container) : NULL;
    }
    g_autofree char *text = read_text(scan);
    if (!text)
        return NULL;
    return first == 'n' && g_str_equal(text, "null") ? json_null() : json_string(text);
}

json_t *lenient_json_parse(const char *text, GError **error)
{
    JsonScan scan = {.text = text, .at = text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), .error = error};
    g_autoptr(json_t) root = read_value(&scan, 0);
    if (!root || !skip_space(&scan, ""))
        return NULL;
    return *scan.at == '\0' || refuse(&scan, scan.at, "text follows the end") ? g_steal_pointer(&root) : NULL;
}
