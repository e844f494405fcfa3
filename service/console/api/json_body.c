#include "service/console/api/json_body.h"

#include "common/json_util.h"
#include "common/text.h"
#include "service/actions/action.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define EXAMPLE "{\"table\": \"orders\", \"date\": \"2026-12-24\"}"

enum { MAX_QUOTED_NAME = 60 };

static const char *syntax_problem(const json_error_t *problem)
{
    switch (json_error_code(problem)) {
    case json_error_duplicate_key:
        return "has a member twice";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "has a NUL character";
    case json_error_stack_overflow:
        return "is nested too deeply";
    case json_error_invalid_utf8:
        return "is not UTF-8";
    case json_error_numeric_overflow:
        return "has a number that is too large";
    default:
        return "is not valid JSON";
    }
}

static json_t *parse_object(const GString *body, GError **error)
{
    const size_t skipped = g_str_has_prefix(body->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t problem;
    g_autoptr(json_t) document =
        json_loadb(body->str + skipped, body->len - skipped, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (json_is_object(document))
        return g_steal_pointer(&document);
    if (document || body->len == skipped)
        error_set(error, ERROR_USAGE, "the body must be a JSON object, such as " EXAMPLE);
    else
        error_set(error, ERROR_USAGE, "the body %s, at line %d, column %d", syntax_problem(&problem), problem.line,
                  problem.column);
    return NULL;
}

static const BodyMember *find_member(const BodyMember *members, const char *written, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(written), "-", '_');
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    for (; members->name; members++) {
        if (g_str_equal(members->name, name))
            return members;
        g_ptr_array_add(names, (char *)members->name);
    }
    g_autofree char *shown = text_line(written, MAX_QUOTED_NAME);
    g_autofree char *suggestion = settings_suggest(names, shown);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    error_set(error, ERROR_USAGE, "there is no member \"%s\" (there are %s)%s", shown, all, suggestion);
    return NULL;
}

/* NULL if it is not of that type. */
static char *scalar_text(const json_t *value, MemberType type)
{
    if (type == MEMBER_BOOLEAN)
        return json_is_boolean(value) ? g_strdup(json_is_true(value) ? "true" : "false") : NULL;
    if (type == MEMBER_TEXT_OR_NUMBER && json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (type == MEMBER_TEXT_OR_NUMBER && json_is_real(value))
        return g_strdup_printf("%.16g", json_real_value(value));
    return g_strdup(json_string_value(value));
}

static bool add_value(GHashTable *options, const BodyMember *member, const json_t *value, GError **error)
{
    static const char *const expected[] = {[MEMBER_TEXT] = "a string",
                                           [MEMBER_TEXT_OR_NUMBER] = "a string or a number",
                                           [MEMBER_BOOLEAN] = "true or false",
                                           [MEMBER_LIST] = "a string, or an array of strings"};
    g_autofree char *text = scalar_text(value, member->type);
    if (!text)
        return FAIL(error, ERROR_USAGE, "`%s` must be %s", member->name, expected[member->type]);
    action_options_add(options, member->name, text);
    return true;
}

static bool add_member(GHashTable *options, const BodyMember *member, const json_t *value, GError **error)
{
    if (g_hash_table_contains(options, member->name))
        return FAIL(error, ERROR_USAGE, "the body has `%s` twice", member->name);
    if (member->type != MEMBER_LIST || !json_is_array(value))
        return add_value(options, member, value, error);
    if (json_array_size(value) > MAX_LIST_VALUES)
        return FAIL(error, ERROR_USAGE, "`%s`: at most %d values", member->name, MAX_LIST_VALUES);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_value(options, member, json_array_get(value, i), error))
            return false;
    return true;
}

GHashTable *json_body_read(const GString *body, const BodyMember *members, GError **error)
{
    g_autoptr(json_t) object = parse_object(body, error);
    if (!object)
        return NULL;
    g_autoptr(GHashTable) options = action_options_new();
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(object, name, value)
    {
        const BodyMember *member = find_member(members, name, error);
        if (!member || (!json_is_null(value) && !add_member(options, member, value, error)))
            return NULL;
    }
    return g_steal_pointer(&options);
}
