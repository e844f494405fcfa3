#include "checks/db/trino/rows.h"

#include "checks/db/cluster/type_name.h"

#include <string.h>

static bool append_member(GString *out, const DbType *type, const json_t *json);

static int append_dumped(const char *data, size_t length, void *out)
{
    g_string_append_len(out, data, (gssize)length);
    return 0;
}

static void append_json(GString *out, const json_t *json)
{
    json_dump_callback(json, append_dumped, out, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
}

static Value number_of(const DbType *type, const json_t *json)
{
    double real = json_number_value(json);
    if (type->kind == TYPE_FLOAT32)
        return (Value){.kind = VALUE_FLOAT32, .real = (float)real};
    if (type->kind == TYPE_FLOAT64 || json_is_real(json))
        return (Value){.kind = VALUE_FLOAT64, .real = real};
    return value_integer(json_integer_value(json));
}

static void append_quoted(GString *out, const char *text, size_t length)
{
    json_t *string = json_stringn_nocheck(text, length);
    append_json(out, string);
    json_decref(string);
}

static bool append_map(GString *out, const DbType *type, const json_t *json)
{
    const char *key;
    size_t key_length;
    json_t *value;
    const char *separator = "";
    g_string_append_c(out, '{');
    json_object_keylen_foreach((json_t *)json, key, key_length, value)
    {
        g_string_append(out, separator);
        append_quoted(out, key, key_length);
        g_string_append_c(out, ':');
        if (!append_member(out, &type_member(type, 1)->type, value))
            return false;
        separator = ",";
    }
    g_string_append_c(out, '}');
    return json_is_object(json);
}

/* Trino sends a struct, like an array, as the list of its values. */
static bool append_list(GString *out, const DbType *type, const json_t *json)
{
    bool is_struct = type->kind == TYPE_STRUCT;
    if (!json_is_array(json) || (is_struct && json_array_size(json) != type->members->len))
        return false;
    g_string_append_c(out, is_struct ? '{' : '[');
    for (guint i = 0; i < json_array_size(json); i++) {
        const DbColumn *member = type_member(type, is_struct ? i : 0);
        g_string_append(out, i ? "," : "");
        if (is_struct) {
            append_quoted(out, member->name, strlen(member->name));
            g_string_append_c(out, ':');
        }
        if (!append_member(out, &member->type, json_array_get(json, i)))
            return false;
    }
    g_string_append_c(out, is_struct ? '}' : ']');
    return true;
}

static bool append_member(GString *out, const DbType *type, const json_t *json)
{
    if (type->members && !json_is_null(json))
        return type->kind == TYPE_MAP ? append_map(out, type, json) : append_list(out, type, json);
    if (json_is_number(json)) {
        Value number = number_of(type, json);
        value_append(out, &number);
    } else if (json_is_string(json) && (type->kind == TYPE_DECIMAL || type->kind == TYPE_JSON)) {
        g_string_append_len(out, json_string_value(json), (gssize)json_string_length(json));
    } else {
        append_json(out, json);
    }
    return true;
}

static Value decode_base64(const json_t *json, GString *buffer)
{
    gint state = 0;
    guint saved = 0;
    g_string_set_size(buffer, json_string_length(json) + 3);
    return value_bytes(buffer->str, g_base64_decode_step(json_string_value(json), json_string_length(json),
                                                         (guchar *)buffer->str, &state, &saved));
}

/* `type` is NULL if text is wanted. `buffer` holds the bytes of a value that had to be converted. */
static bool read_value(const DbType *type, const json_t *json, GString *buffer, Value *value)
{
    static const DbType plain = {.kind = TYPE_OTHER};
    const DbType *known = type ? type : &plain;
    if (json_is_null(json)) {
        *value = value_null();
    } else if (json_is_string(json) && !known->members) {
        *value = known->kind == TYPE_BINARY ? decode_base64(json, buffer)
                                            : value_text(json_string_value(json), json_string_length(json));
    } else if (json_is_number(json) && type_is_number(known)) {
        *value = number_of(known, json);
    } else {
        if (!append_member(g_string_truncate(buffer, 0), known, json))
            return false;
        *value = value_text(buffer->str, buffer->len);
    }
    return true;
}

static bool deliver_row(const DbQuery *query, const json_t *cells, GPtrArray *buffers, Value *row, GError **error)
{
    if (json_array_size(cells) != query->width)
        return FAIL(error, ERROR_FAILED, "Trino sent a row of %zu columns, not %zu", json_array_size(cells),
                    query->width);
    for (size_t i = 0; i < query->width; i++)
        if (!read_value(query->types ? query->types[i] : NULL, json_array_get(cells, i), buffers->pdata[i], &row[i]))
            return FAIL(error, ERROR_FAILED, "Trino sent a value that is not of its column's type, in column %zu",
                        i + 1);
    return query->sink(query->context, row, error);
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

bool trino_deliver_rows(const DbQuery *query, const json_t *page, GError **error)
{
    const json_t *rows = json_object_get(page, "data");
    if (query->width == 0 || !rows || json_is_null(rows))
        return true;
    if (!json_is_array(rows))
        return FAIL(error, ERROR_FAILED, "Trino sent its rows in a form that was not asked for");
    g_autofree Value *row = g_new(Value, query->width);
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(free_buffer);
    while (buffers->len < query->width)
        g_ptr_array_add(buffers, g_string_new(NULL));
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!deliver_row(query, json_array_get(rows, i), buffers, row, error))
            return false;
    return true;
}
