#include "checks/values/set.h"

#include "checks/values/json.h"

static bool is_list(const DbType *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_JSON;
}

bool set_is_against_list(const Comparison *comparison)
{
    const DbType *source = comparison->types[SOURCE];
    const DbType *target = comparison->types[TARGET];
    return (source->notation == NOTATION_SET && is_list(target)) ||
           (target->notation == NOTATION_SET && is_list(source));
}

/* A label cannot have a comma. */
void set_append_json(GString *json, const Value *text)
{
    g_string_append_c(json, '[');
    for (size_t start = 0; text->length > 0 && start <= text->length;) {
        const char *comma = memchr(text->data + start, ',', text->length - start);
        const size_t end = comma != NULL ? (size_t)(comma - text->data) : text->length;
        json_append_string(g_string_append(json, start > 0 ? "," : ""), text->data + start, end - start);
        start = end + 1;
    }
    g_string_append_c(json, ']');
}

static int compare_elements(gconstpointer a, gconstpointer b)
{
    return canonical_compare(a, b);
}

void set_sort(GString *canonical)
{
    if (*canonical->str != MARK_ARRAY)
        return;
    g_autoptr(GString) unsorted = g_string_new_len(canonical->str, (gssize)canonical->len);
    g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(CanonicalValue));
    for (const char *at = unsorted->str + 1; *at != MARK_END;) {
        if (json_is_mark(*at))
            return;
        const CanonicalValue element = canonical_take(&at);
        g_array_append_val(elements, element);
    }
    g_array_sort(elements, compare_elements);
    g_string_truncate(canonical, 1);
    for (guint i = 0; i < elements->len; i++)
        canonical_write(canonical, &g_array_index(elements, CanonicalValue, i));
    g_string_append_c(canonical, MARK_END);
}
