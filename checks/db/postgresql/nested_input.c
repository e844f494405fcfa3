/*
 * An array is {a,"b c",NULL}, a row is (a,"b c",) and an hstore is "k"=>"a". In quotes, a backslash goes before each
 * quote and backslash, so a member that is itself nested is written first and then quoted like any other. Numbers are
 * copied digit for digit; only strings go through Jansson.
 */
#include "checks/db/postgresql/nested_input.h"

#include "checks/db/postgresql/nested_syntax.h"
#include "common/json_util.h"

#include <string.h>

typedef struct {
    const char *start;
    const char *end;
} JsonSpan;

static bool append_input(GString *out, const DbType *type, JsonSpan value);

static JsonSpan trimmed(JsonSpan span)
{
    while (span.start < span.end && g_ascii_isspace(*span.start))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(span.end[-1]))
        span.end--;
    return span;
}

static bool is_null(JsonSpan value)
{
    return value.end - value.start == (ptrdiff_t)strlen("null") && memcmp(value.start, "null", strlen("null")) == 0;
}

static bool is_enclosed(JsonSpan value, char open, char close)
{
    return value.end - value.start >= 2 && *value.start == open && value.end[-1] == close;
}

/* A JsonSpan, not trimmed, for each element of an array, or for each name and value of an object in turn. */
static GArray *split(JsonSpan container)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(JsonSpan));
    const char *start = container.start + 1;
    const char *const last = container.end - 1;
    bool quoted = false;
    int64_t depth = 0;
    for (const char *at = start; at <= last; at++) {
        if (at == last || (!quoted && depth == 0 && (*at == ',' || *at == ':'))) {
            const JsonSpan part = {.start = start, .end = at};
            if (trimmed(part).start < at)
                g_array_append_val(parts, part);
            start = at + 1;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (quoted) {
            at += *at == '\\';
        } else {
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        }
    }
    return parts;
}

static bool append_scalar(GString *out, JsonSpan value)
{
    if (!is_enclosed(value, '"', '"')) {
        g_string_append_len(out, value.start, value.end - value.start);
        return true;
    }
    g_autoptr(json_t) string = json_loadb(value.start, (size_t)(value.end - value.start), JSON_DECODE_ANY, NULL);
    if (string == NULL)
        return false;
    g_string_append(out, json_string_value(string));
    return true;
}

static bool needs_quotes(const GString *text)
{
    return text->len == 0 || strpbrk(text->str, "\"\\{}(),;: \t\n\r\v\f") != NULL ||
           g_ascii_strcasecmp(text->str, "NULL") == 0;
}

static bool append_member(GString *out, const DbType *type, JsonSpan value, TypeKind container)
{
    if (is_null(trimmed(value))) {
        g_string_append(out, container == TYPE_STRUCT ? "" : "NULL");
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_input(text, type, value))
        return false;
    if (container != TYPE_MAP && !needs_quotes(text)) {
        g_string_append(out, text->str);
        return true;
    }
    g_string_append_c(out, '"');
    for (size_t i = 0; i < text->len; i++) {
        if (text->str[i] == '"' || text->str[i] == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, text->str[i]);
    }
    g_string_append_c(out, '"');
    return true;
}

static const DbColumn *member_at(const DbType *type, guint position)
{
    return type->members->pdata[position];
}

/* A JSON array within is a further dimension, unless the elements can be such arrays themselves. */
static bool append_array(GString *out, const DbType *element, JsonSpan value, int dimension)
{
    if (!is_enclosed(value, '[', ']') || dimension > POSTGRESQL_MAX_DIMENSIONS)
        return false;
    const bool has_dimensions = element->kind != TYPE_JSON && element->kind != TYPE_ARRAY;
    const char delimiter = postgresql_array_delimiter(element);
    g_autoptr(GArray) parts = split(value);
    g_string_append_c(out, '{');
    for (guint i = 0; i < parts->len; i++) {
        const JsonSpan part = g_array_index(parts, JsonSpan, i);
        if (i > 0)
            g_string_append_c(out, delimiter);
        const bool written = has_dimensions && is_enclosed(trimmed(part), '[', ']')
                                 ? append_array(out, element, trimmed(part), dimension + 1)
                                 : append_member(out, element, part, TYPE_ARRAY);
        if (!written)
            return false;
    }
    g_string_append_c(out, '}');
    return true;
}

/* Any bounds come first, as [0:1]=. */
static bool append_bounded_array(GString *out, const DbType *element, JsonSpan value)
{
    if (value.start < value.end && *value.start == JSON_BOUNDS) {
        const char *bounds = value.start + strlen("@\"");
        const char *close = bounds < value.end ? memchr(bounds, '"', (size_t)(value.end - bounds)) : NULL;
        if (close == NULL)
            return false;
        g_string_append_c(g_string_append_len(out, bounds, close - bounds), '=');
        value.start = close + 1;
    }
    return append_array(out, element, value, 1);
}

static bool append_vector(GString *out, JsonSpan value)
{
    if (!is_enclosed(value, '[', ']'))
        return false;
    g_autoptr(GArray) parts = split(value);
    for (guint i = 0; i < parts->len; i++)
        if (!append_scalar(g_string_append(out, i > 0 ? " " : ""), trimmed(g_array_index(parts, JsonSpan, i))))
            return false;
    return true;
}

/* The member of that name, or else of that name in another letter case, or else NULL. */
static const JsonSpan *find_field(const GArray *parts, const char *name)
{
    g_autoptr(GString) given = g_string_new(NULL);
    const JsonSpan *found = NULL;
    for (guint i = 0; i + 1 < parts->len; i += 2) {
        const bool decoded = append_scalar(g_string_truncate(given, 0), trimmed(g_array_index(parts, JsonSpan, i)));
        if (decoded && (found == NULL ? g_ascii_strcasecmp(given->str, name) : strcmp(given->str, name)) == 0)
            found = &g_array_index(parts, JsonSpan, i + 1);
    }
    return found;
}

static bool append_row(GString *out, const DbType *type, const GArray *parts)
{
    g_string_append_c(out, '(');
    for (guint i = 0; i < type->members->len; i++) {
        const JsonSpan *field = find_field(parts, member_at(type, i)->name);
        g_string_append(out, i > 0 ? "," : "");
        if (field != NULL && !append_member(out, &member_at(type, i)->type, *field, TYPE_STRUCT))
            return false;
    }
    g_string_append_c(out, ')');
    return true;
}

static bool append_hstore(GString *out, const DbType *type, const GArray *parts)
{
    for (guint i = 0; i < parts->len; i++) {
        g_string_append(out, i == 0 ? "" : i % 2 == 1 ? "=>" : ",");
        if (!append_member(out, &member_at(type, i % 2)->type, g_array_index(parts, JsonSpan, i), TYPE_MAP))
            return false;
    }
    return true;
}

static bool append_input(GString *out, const DbType *type, JsonSpan value)
{
    if (type->kind == TYPE_JSON) {
        g_string_append_len(out, value.start, value.end - value.start);
        return true;
    }
    value = trimmed(value);
    if (!type_is_nested(type))
        return append_scalar(out, value);
    if (postgresql_is_vector(type))
        return append_vector(out, value);
    if (type->kind == TYPE_ARRAY)
        return append_bounded_array(out, &member_at(type, 0)->type, value);
    if (!is_enclosed(value, '{', '}'))
        return false;
    g_autoptr(GArray) parts = split(value);
    return type->kind == TYPE_STRUCT ? append_row(out, type, parts) : append_hstore(out, type, parts);
}

GString *postgresql_nested_input(const DbType *type, const char *json, size_t length)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const bool written = append_input(text, type, (JsonSpan){.start = json, .end = json + length});
    return written ? g_steal_pointer(&text) : NULL;
}
