/*
 * A column of the source's own type, of JSON or of text takes the source's text. For any other, each member is fitted
 * to the target's type for it, as a column's value would be. Either way, the result must read back as the source's.
 */
#include "checks/repair/fit_nested.h"

#include "checks/db/postgresql/nested_input.h"
#include "checks/db/postgresql/nested_syntax.h"
#include "checks/db/postgresql/values.h"
#include "checks/repair/fit.h"
#include "checks/values/capacity.h"
#include "checks/values/codec_nested.h"
#include "checks/values/json.h"
#include "checks/values/set.h"

/* For UTF-8. It is strict, so that an empty member is written as one, and not as NULL. */
static Codec *strict_codec(const Codec *codec, DbType *type)
{
    Comparison comparison = codec->comparison;
    comparison.options.strict = true;
    *type = *codec->type;
    type->charset = NULL;
    return codec_new(&comparison, codec->side, type, codec->zone);
}

static bool is_same_type(const DbType *a, const DbType *b)
{
    if (a->kind != b->kind || strcmp(a->name, b->name) != 0)
        return false;
    if (!type_is_nested(a))
        return true;
    bool same = a->members->len == b->members->len;
    for (guint i = 0; same && i < a->members->len; i++)
        same = is_same_type(&((const DbColumn *)a->members->pdata[i])->type,
                            &((const DbColumn *)b->members->pdata[i])->type);
    return same;
}

/* Member by member. Each function takes canonical bytes from `at`, and appends JSON in the target's spelling. */

static bool append_fitted(const char **at, Codec *codec, GString *json);

static bool append_scalar(const char **at, Codec *codec, GString *json)
{
    const CanonicalValue canonical = canonical_take(at);
    if (canonical.kind == CANONICAL_NULL) {
        g_string_append(json, "null");
        return true;
    }
    Value value;
    if (codec->comparison.kind >= COMPARE_JSON || !fit_scalar(&canonical, codec, &value))
        return false;
    g_autoptr(GString) text = postgresql_input_text(codec->type, &value);
    json_append_string(json, text->str, text->len);
    return memchr(text->str, '\0', text->len) == NULL;
}

/* With any other codec than an array's, it is a further dimension. */
static bool append_list(const char **at, Codec *codec, GString *json)
{
    Codec *element = codec->nested != NULL && codec->nested->kind == TYPE_ARRAY ? codec->members->pdata[0] : codec;
    g_string_append_c(json, '[');
    for (bool first = true; **at != MARK_END; first = false)
        if (!append_fitted(at, element, g_string_append(json, first ? "" : ",")))
            return false;
    g_string_append_c(json, ']');
    return true;
}

/* Gives the codec of that member's value, or NULL. */
static Codec *append_name(const char **at, const Codec *codec, GString *json)
{
    if (codec->nested->kind == TYPE_MAP)
        return append_scalar(at, codec->members->pdata[0], json) ? codec->members->pdata[1] : NULL;
    const CanonicalValue name = canonical_take(at);
    json_append_string(json, name.data, name.length);
    for (guint i = 0; i < codec->members->len; i++) {
        const DbColumn *field = codec->nested->members->pdata[i];
        if (bytes_compare(field->name, strlen(field->name), name.data, name.length) == 0)
            return codec->members->pdata[i];
    }
    return NULL;
}

static bool append_object(const char **at, const Codec *codec, GString *json)
{
    if (codec->nested == NULL || codec->nested->kind == TYPE_ARRAY)
        return false;
    g_string_append_c(json, '{');
    for (bool first = true; **at != MARK_END; first = false) {
        Codec *member = append_name(at, codec, g_string_append(json, first ? "" : ","));
        if (member == NULL || !append_fitted(at, member, g_string_append_c(json, ':')))
            return false;
    }
    g_string_append_c(json, '}');
    return true;
}

static bool append_fitted(const char **at, Codec *codec, GString *json)
{
    if (!json_is_mark(**at))
        return append_scalar(at, codec, json);
    const char mark = *(*at)++;
    if (mark == MARK_BOUNDS) {
        const CanonicalValue bounds = canonical_take(at);
        json_append_string(g_string_append_c(json, JSON_BOUNDS), bounds.data, bounds.length);
        return append_fitted(at, codec, json);
    }
    if (mark != MARK_ARRAY && mark != MARK_OBJECT)
        return false;
    const bool fitted = mark == MARK_ARRAY ? append_list(at, codec, json) : append_object(at, codec, json);
    (*at)++;
    return fitted;
}

/* Of the engines that can be repaired, only PostgreSQL has nested types. */
static GString *nested_text(const char *canonical, Codec *target)
{
    g_autoptr(GString) json = g_string_new(NULL);
    return append_fitted(&canonical, target, json) ? postgresql_nested_input(target->type, json->str, json->len) : NULL;
}

/* Sets */

/* As it is in the type's name: set('a','it''s'). */
static char *quoted_label(const char *label)
{
    GString *quoted = g_string_new(label);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "''", 0);
    g_string_replace(quoted, "\n", "\\n", 0);
    g_string_replace(quoted, "\r", "\\r", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), FALSE);
}

/* The list's elements that are labels of the set, once each and in the set's order. */
static GString *set_text(const char *canonical, const Codec *target)
{
    const char *open = strchr(target->type->name, '(');
    if (*canonical != MARK_ARRAY || open == NULL)
        return NULL;
    g_autoptr(GHashTable) elements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const char *at = canonical + 1; !json_is_mark(*at);) {
        const CanonicalValue element = canonical_take(&at);
        Value value = value_text(element.data, element.length);
        if (element.kind != CANONICAL_TEXT &&
            (target->members == NULL || !codec_value(target->members->pdata[0], &element, &value)))
            return NULL;
        char *label = value_to_text(&value);
        g_hash_table_insert(elements, quoted_label(label), label);
    }
    g_autofree char *list = g_strndup(open + 1, strlen(open) - strlen("()"));
    g_auto(GStrv) labels = g_strsplit(list, ",", -1);
    GString *text = g_string_new(NULL);
    for (size_t i = 0, count = 0; labels[i] != NULL; i++)
        if (g_hash_table_contains(elements, labels[i]))
            g_string_append_printf(text, "%s%s", count++ > 0 ? "," : "",
                                   (const char *)g_hash_table_lookup(elements, labels[i]));
    return text;
}

/* Whole values */

typedef struct {
    Codec *source;
    Codec *target;
    Value stored;  /* decoded */
    GString *json; /* NULL if `stored` needs no respelling */
} NestedFit;

static bool reads_back(const NestedFit *fit, const Value *written)
{
    CanonicalValue wanted;
    CanonicalValue back;
    if (!codec_read(fit->source, &fit->stored, &wanted, NULL) || !codec_read(fit->target, written, &back, NULL))
        return false;
    return canonical_compare(&wanted, &back) == 0;
}

/* NULL if some member does not fit. A set's labels keep their order. */
static GString *text_by_members(const NestedFit *fit)
{
    g_autoptr(GString) canonical = g_string_new(NULL);
    const JsonOutcome outcome =
        fit->json != NULL ? json_canonicalize_with_bounds(fit->source, fit->json->str, fit->json->len, canonical)
                          : json_canonicalize(fit->source, fit->stored.data, fit->stored.length, canonical);
    if (outcome != JSON_VALID)
        return NULL;
    return type_is_nested(fit->target->type) ? nested_text(canonical->str, fit->target)
                                             : set_text(canonical->str, fit->target);
}

/* JSON, unless only the source's own text reads back, as that of an array with bounds does. */
static GString *text_as_read(const NestedFit *fit)
{
    const DbType *type = fit->target->type;
    const Value json = fit->json != NULL ? value_text(fit->json->str, fit->json->len) : fit->stored;
    const Value text = reads_back(fit, &json) ? json : fit->stored;
    if ((type->kind != TYPE_JSON && type->kind != TYPE_TEXT && !type->dynamic) ||
        !capacity_holds(type, &(CanonicalValue){.kind = CANONICAL_JSON}, &text))
        return NULL;
    return g_string_new_len(text.data, (gssize)text.length);
}

static GString *text_for_target(const NestedFit *fit)
{
    const DbType *type = fit->target->type;
    if (!type_is_nested(type) && !(type->notation == NOTATION_SET && set_is_against_list(&fit->target->comparison)))
        return text_as_read(fit);
    if (is_same_type(type, fit->source->type) && reads_back(fit, &fit->stored))
        return g_string_new_len(fit->stored.data, (gssize)fit->stored.length);
    return text_by_members(fit);
}

bool fit_nested(Codec *source, const Value *stored, Codec *target, Value *value)
{
    *value = codec_decode(source, stored);
    if (value->kind != VALUE_TEXT && target->type->dynamic)
        return true;
    DbType types[SIDES];
    g_autoptr(Codec) strict_source = strict_codec(source, &types[SOURCE]);
    g_autoptr(Codec) strict_target = strict_codec(target, &types[TARGET]);
    const Value decoded = codec_text(source, value);
    g_autoptr(GString) json = codec_respell_as_json(strict_source, &decoded);
    const NestedFit fit = {.source = strict_source, .target = strict_target, .stored = decoded, .json = json};
    g_autoptr(GString) text = text_for_target(&fit);
    if (text == NULL)
        return false;
    g_string_append_len(g_string_truncate(target->text, 0), text->str, (gssize)text->len);
    *value = value_text(target->text->str, target->text->len);
    return reads_back(&fit, value);
}
