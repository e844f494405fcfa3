#include "checks/db/cluster/type_name.h"

#include <string.h>

enum { LONGEST_SCALAR_NAME = 64 };

static const NamedType *look_up(const char *type_name, const NamedType *known)
{
    g_autofree char *bare = g_strndup(type_name, LONGEST_SCALAR_NAME);
    char *collation = strstr(bare, " collate ");
    if (collation)
        *collation = '\0';
    char *open = bare + strcspn(bare, "(<");
    char *close = open + strspn(open, "(0123456789, ");
    const char *rest = *close == ')' ? close + 1 : "";
    memmove(open, rest, strlen(rest) + 1);
    for (; known->name; known++)
        if (g_ascii_strcasecmp(bare, known->name) == 0)
            return known;
    return NULL;
}

static void set_bounds(DbType *type, const NamedType *named)
{
    int64_t first;
    int32_t second;
    type_name_bounds(type->name, &first, &second);
    if (type->kind == TYPE_INTEGER) {
        type->length = named->size;
    } else if (type->kind == TYPE_DECIMAL) {
        type->precision = (int32_t)first;
        type->scale = second;
    } else if (type->kind == TYPE_TEXT) {
        type->length = first;
        type->padded = g_str_equal(named->name, "char");
    } else if (type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP || type->kind == TYPE_INSTANT) {
        type->scale = first == UNBOUNDED ? named->size : (int32_t)first;
    }
}

/* The text between the outer brackets, split at the commas that are not inside inner ones. */
static GPtrArray *split_members(const char *type_name)
{
    GPtrArray *members = g_ptr_array_new_with_free_func(g_free);
    const char *start = type_name;
    int64_t depth = 0;
    for (const char *c = type_name; *c; c++) {
        bool closes = *c == ')' || *c == '>';
        if (depth == 1 && (closes || *c == ',')) {
            g_ptr_array_add(members, g_strstrip(g_strndup(start, (gsize)(c - start))));
            start = c + 1;
        }
        if ((*c == '(' || *c == '<') && depth++ == 0)
            start = c + 1;
        depth -= closes;
    }
    return members;
}

/*
 * Where a struct field's type begins. Hive writes name:type. Trino writes `name type` or only the type, and both may
 * contain spaces, so each space is tried until a known type follows.
 */
static const char *field_type(const char *field, char separator, const NamedType *known)
{
    if (separator == ' ' && look_up(field, known))
        return field;
    const char *first = strchr(field, separator);
    for (const char *c = first; c && separator == ' ' && c < first + strcspn(first, "("); c = strchr(c + 1, ' '))
        if (look_up(c + 1, known))
            return c + 1;
    return first ? first + 1 : field;
}

static char *field_name(const char *field, const char *type, guint position)
{
    if (type == field)
        return g_strdup_printf("_%u", position + 1);
    size_t length = (size_t)(type - field) - 1;
    bool quoted = length >= 2 && strchr("\"`", field[0]) && field[length - 1] == field[0];
    return quoted ? g_strndup(field + 1, length - 2) : g_strndup(field, length);
}

static DbColumn *column_at_depth(const char *name, const char *type_name, const NamedType *known, int depth);

static bool add_members(DbType *type, const NamedType *known, int depth)
{
    g_autoptr(GPtrArray) texts = split_members(type->name);
    guint needed = type->kind == TYPE_ARRAY ? 1 : type->kind == TYPE_MAP ? 2 : MAX(texts->len, 1);
    if (texts->len != needed) {
        type->kind = TYPE_OTHER;
        return true;
    }
    char separator = g_str_has_suffix(type->name, ">") ? ':' : ' ';
    type->members = db_columns_new();
    for (guint i = 0; i < texts->len; i++) {
        const char *text = g_ptr_array_index(texts, i);
        const char *member_type = type->kind == TYPE_STRUCT ? field_type(text, separator, known) : text;
        g_autofree char *name = field_name(text, member_type, i);
        DbColumn *member = column_at_depth(name, member_type, known, depth + 1);
        if (!member)
            return false;
        g_ptr_array_add(type->members, member);
    }
    return true;
}

static DbColumn *column_at_depth(const char *name, const char *type_name, const NamedType *known, int depth)
{
    const NamedType *named = look_up(type_name, known);
    g_autoptr(DbColumn) column = db_column_new(name, named ? named->kind : TYPE_OTHER, type_name);
    if (type_is_nested(&column->type)) {
        if (depth == MAX_TYPE_DEPTH)
            return NULL;
        if (!add_members(&column->type, known, depth))
            return NULL;
    }
    if (named)
        set_bounds(&column->type, named);
    return g_steal_pointer(&column);
}

DbColumn *cluster_column_new(const char *name, const char *type_name, const NamedType *known, GError **error)
{
    DbColumn *column = column_at_depth(name, type_name, known, 0);
    if (!column)
        error_set(error, ERROR_FAILED, "the type of column %s is nested deeper than the limit of %d levels", name,
                  MAX_TYPE_DEPTH);
    return column;
}
