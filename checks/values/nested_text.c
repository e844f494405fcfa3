/*
 * An array is {a,"b c",NULL} or [0:1]={5,6}, a composite is (a,"b c",), and an hstore is "k"=>"v", "n"=>NULL. A member
 * that is itself nested is quoted like any other, so it is unquoted first and then parsed as its own type.
 */
#include "checks/values/nested_text.h"

#include "checks/db/postgresql/nested_syntax.h"
#include "checks/values/hex_text.h"
#include "checks/values/json.h"

typedef struct {
    const char *at;
    const char *end;
    GString *member; /* the last one, without its quotes and escapes */
    GString *json;
} TextParser;

typedef struct {
    int dimensions; /* 0 until it is known */
    int64_t lower[POSTGRESQL_MAX_DIMENSIONS];
    int64_t length[POSTGRESQL_MAX_DIMENSIONS]; /* likewise */
} ArrayShape;

static bool is_space(char c)
{
    return g_ascii_isspace(c) || c == '\v';
}

static bool at_end(TextParser *parser)
{
    while (parser->at < parser->end && is_space(*parser->at))
        parser->at++;
    return parser->at == parser->end;
}

static bool take(TextParser *parser, char wanted)
{
    if (at_end(parser) || *parser->at != wanted)
        return false;
    parser->at++;
    return true;
}

static const DbColumn *member_at(const DbType *type, guint position)
{
    return type->members->pdata[position];
}

/* Members */

static bool is_plain_number(const GString *text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    Number number;
    return number_parse(text->str, text->len, false, scratch, &number) && number_is_finite(&number);
}

/* 2026-12-24 10:00:00+08 becomes 2026-12-24T10:00:00+08:00. */
static void respell_timestamp(GString *text)
{
    char *space = strchr(text->str, ' ');
    if (space == NULL || !g_ascii_isdigit(space[1]))
        return;
    *space = 'T';
    const char *offset = strpbrk(space, "+-");
    if (offset != NULL && strcspn(offset, " ") == strlen("+08"))
        g_string_insert(text, offset + strlen("+08") - text->str, ":00");
}

static bool append_member(TextParser *parser, const DbType *type)
{
    GString *member = parser->member;
    if (type_is_nested(type)) {
        const Value text = value_text(member->str, member->len);
        return nested_text_to_json(type, &text, false, parser->json);
    }
    if ((type->kind == TYPE_JSON && !json_is_valid(member->str, member->len)) ||
        (type->kind == TYPE_BINARY && !hex_text_is_valid(member->str, member->len)))
        return false;
    if (type->kind == TYPE_TIMESTAMP || type->kind == TYPE_INSTANT)
        respell_timestamp(member);
    if (type->kind == TYPE_BOOLEAN && member->len == 1 && (*member->str == 't' || *member->str == 'f'))
        g_string_append(parser->json, *member->str == 't' ? "true" : "false");
    else if (type->kind == TYPE_JSON || (type_is_number(type) && is_plain_number(member)))
        g_string_append_len(parser->json, member->str, (gssize)member->len);
    else
        json_append_string(parser->json, member->str, member->len);
    return true;
}

/* After the opening quote. */
static bool take_quoted(TextParser *parser)
{
    for (; parser->at < parser->end && *parser->at != '"'; parser->at++) {
        if (*parser->at == '\\' && ++parser->at == parser->end)
            return false;
        g_string_append_c(parser->member, *parser->at);
    }
    return take(parser, '"');
}

/* An array's element, or an hstore's key or value. Without quotes, it ends at one of `stops`, less any last spaces. */
static bool take_item(TextParser *parser, const char *stops, bool *is_null)
{
    GString *member = g_string_truncate(parser->member, 0);
    *is_null = false;
    if (take(parser, '"'))
        return take_quoted(parser);
    size_t length = 0;
    bool has_escape = false;
    for (; parser->at < parser->end && strchr(stops, *parser->at) == NULL; parser->at++) {
        const bool is_escaped = *parser->at == '\\';
        if (is_escaped && ++parser->at == parser->end)
            return false;
        has_escape = has_escape || is_escaped;
        g_string_append_c(member, *parser->at);
        if (is_escaped || !is_space(*parser->at))
            length = member->len;
    }
    g_string_truncate(member, length);
    *is_null = !has_escape && g_ascii_strcasecmp(member->str, "NULL") == 0;
    return length > 0;
}

static bool parse_item(TextParser *parser, const char *stops, const DbType *type)
{
    bool is_null = false;
    if (!take_item(parser, stops, &is_null))
        return false;
    if (!is_null)
        return append_member(parser, type);
    g_string_append(parser->json, "null");
    return true;
}

/* Arrays */

static bool take_integer(TextParser *parser, int64_t *integer)
{
    const bool negative = take(parser, '-');
    const char *start = parser->at;
    for (*integer = 0; parser->at < parser->end && g_ascii_isdigit(*parser->at) && *integer <= UINT32_MAX; parser->at++)
        *integer = *integer * 10 + (*parser->at - '0');
    *integer = negative ? -*integer : *integer;
    return parser->at > start;
}

/* [0:1][1:3]=, or nothing. */
static bool take_bounds(TextParser *parser, ArrayShape *shape)
{
    while (take(parser, '[')) {
        int64_t lower = 0;
        int64_t upper = 0;
        if (shape->dimensions == POSTGRESQL_MAX_DIMENSIONS || !take_integer(parser, &lower) || !take(parser, ':'))
            return false;
        if (!take_integer(parser, &upper) || !take(parser, ']') || upper < lower)
            return false;
        shape->lower[shape->dimensions] = lower;
        shape->length[shape->dimensions++] = upper - lower + 1;
    }
    return shape->dimensions == 0 || take(parser, '=');
}

static void append_bounds(GString *json, const ArrayShape *shape, bool from_zero)
{
    bool ordinary = true;
    for (int i = 0; i < shape->dimensions; i++)
        ordinary = ordinary && shape->lower[i] == 1;
    if (ordinary || (from_zero && shape->dimensions == 1 && shape->lower[0] == 0))
        return;
    g_string_append_printf(json, "%c\"", JSON_BOUNDS);
    for (int i = 0; i < shape->dimensions; i++)
        g_string_append_printf(json, "[%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT "]", shape->lower[i],
                               shape->lower[i] + shape->length[i] - 1);
    g_string_append_c(json, '"');
}

static bool parse_element(TextParser *parser, const DbType *element, ArrayShape *shape, int dimensions)
{
    if (shape->dimensions == 0)
        shape->dimensions = dimensions;
    const char stops[] = {postgresql_array_delimiter(element), '{', '}', '"', '\0'};
    return shape->dimensions == dimensions && parse_item(parser, stops, element);
}

/* After the opening brace. All lists of one dimension must have one length. */
static bool parse_list(TextParser *parser, const DbType *element, ArrayShape *shape, int dimension)
{
    if (dimension == POSTGRESQL_MAX_DIMENSIONS)
        return false;
    int64_t length = 0;
    do {
        g_string_append_c(parser->json, length++ == 0 ? '[' : ',');
        const bool parsed = take(parser, '{') ? parse_list(parser, element, shape, dimension + 1)
                                              : parse_element(parser, element, shape, dimension + 1);
        if (!parsed)
            return false;
    } while (take(parser, postgresql_array_delimiter(element)));
    g_string_append_c(parser->json, ']');
    if (shape->length[dimension] == 0)
        shape->length[dimension] = length;
    return shape->length[dimension] == length && take(parser, '}');
}

static bool parse_array(TextParser *parser, const DbType *element, bool from_zero)
{
    ArrayShape shape = {0};
    if (!take_bounds(parser, &shape) || !take(parser, '{'))
        return false;
    append_bounds(parser->json, &shape, from_zero);
    if (!take(parser, '}'))
        return parse_list(parser, element, &shape, 0);
    g_string_append(parser->json, "[]");
    return shape.dimensions == 0;
}

static bool parse_vector(TextParser *parser, const DbType *element)
{
    g_string_append_c(parser->json, '[');
    for (bool first = true; !at_end(parser); first = false) {
        g_string_append(parser->json, first ? "" : ",");
        if (!g_ascii_isdigit(*parser->at) && *parser->at != '-')
            return false;
        if (!parse_item(parser, " ", element))
            return false;
    }
    g_string_append_c(parser->json, ']');
    return true;
}

/* Composites */

/* Spaces count, quotes may open and close anywhere, and between quotes "" is one. */
static bool take_field(TextParser *parser)
{
    g_string_truncate(parser->member, 0);
    for (bool quoted = false; parser->at < parser->end; parser->at++) {
        const char c = *parser->at;
        const bool has_next = parser->at + 1 < parser->end;
        if (!quoted && (c == ',' || c == ')'))
            return true;
        if (has_next && (c == '\\' || (quoted && c == '"' && parser->at[1] == '"')))
            g_string_append_c(parser->member, *++parser->at);
        else if (c == '"')
            quoted = !quoted;
        else
            g_string_append_c(parser->member, c);
    }
    return false;
}

static bool parse_composite(TextParser *parser, const DbType *type)
{
    if (!take(parser, '('))
        return false;
    g_string_append_c(parser->json, '{');
    for (guint i = 0; i < type->members->len; i++) {
        const DbColumn *field = member_at(type, i);
        if (i > 0 && !take(parser, ','))
            return false;
        const char *start = parser->at;
        if (!take_field(parser))
            return false;
        json_append_string(g_string_append(parser->json, i > 0 ? "," : ""), field->name, strlen(field->name));
        g_string_append(parser->json, parser->at == start ? ":null" : ":");
        if (parser->at > start && !append_member(parser, &field->type))
            return false;
    }
    g_string_append_c(parser->json, '}');
    return take(parser, ')');
}

/* hstore */

/* A repeated key is refused, since PostgreSQL does not say which of its values it would keep. */
static bool parse_pair(TextParser *parser, const DbType *type, GTree *keys)
{
    bool spells_null = false;
    if (!take_item(parser, "= ", &spells_null))
        return false;
    if (g_tree_lookup_extended(keys, parser->member->str, NULL, NULL))
        return false;
    g_tree_insert(keys, g_strdup(parser->member->str), NULL);
    json_append_string(parser->json, parser->member->str, parser->member->len);
    g_string_append_c(parser->json, ':');
    if (!take(parser, '=') || parser->at == parser->end || *parser->at != '>')
        return false;
    parser->at++;
    return parse_item(parser, ", ", &member_at(type, 1)->type);
}

static int compare_keys(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    return strcmp(a, b);
}

/* The keys are in a tree, since a hash table takes quadratic time over keys that collide. */
static bool parse_hstore(TextParser *parser, const DbType *type)
{
    g_autoptr(GTree) keys = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    g_string_append_c(parser->json, '{');
    for (bool first = true; !at_end(parser); first = false) {
        if (!first && !take(parser, ','))
            return false;
        g_string_append(parser->json, first ? "" : ",");
        if (!parse_pair(parser, type, keys))
            return false;
    }
    g_string_append_c(parser->json, '}');
    return true;
}

bool nested_text_to_json(const DbType *type, const Value *text, bool from_zero, GString *json)
{
    g_autoptr(GString) member = g_string_new(NULL);
    TextParser parser = {.at = text->data, .end = text->data + text->length, .member = member, .json = json};
    bool parsed = false;
    if (type->kind == TYPE_STRUCT)
        parsed = parse_composite(&parser, type);
    else if (type->kind == TYPE_MAP)
        parsed = parse_hstore(&parser, type);
    else if (postgresql_is_vector(type))
        parsed = parse_vector(&parser, &member_at(type, 0)->type);
    else
        parsed = parse_array(&parser, &member_at(type, 0)->type, from_zero);
    return parsed && at_end(&parser);
}
