#include "checks/values/set.h"

#include "checks/db/mysql/labels.h"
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

static bool has_another_order(const DbType *own, const DbType *other)
{
    if (other->notation != NOTATION_SET)
        return false;
    g_autoptr(GPtrArray) labels = mysql_labels(own, NULL);
    g_autoptr(GPtrArray) others = mysql_labels(other, NULL);
    guint last = 0;
    for (guint i = 0; labels != NULL && others != NULL && i < labels->len; i++) {
        guint position = last;
        g_ptr_array_find_with_equal_func(others, labels->pdata[i], g_str_equal, &position);
        if (position < last)
            return true;
        last = position;
    }
    return false;
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool read_set(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    if (!value_has_bytes(value) || value->length == 0 || memchr(value->data, '\0', value->length) != NULL)
        return false;
    g_autofree char *text = g_strndup(value->data, value->length);
    g_auto(GStrv) labels = g_strsplit(text, ",", -1);
    qsort(labels, g_strv_length(labels), sizeof *labels, compare_labels);
    g_autofree char *sorted = g_strjoinv(",", labels);
    g_string_assign(codec->scratch, sorted);
    *canonical = notation_scratch_text(codec);
    return true;
}

static bool write_set(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    g_autoptr(GPtrArray) labels = mysql_labels(codec->type, NULL);
    const Value sorted = value_text(canonical->data, canonical->length);
    if (labels == NULL || !mysql_append_set(g_string_truncate(codec->text, 0), labels, &sorted))
        return false;
    *value = value_text(codec->text->str, codec->text->len);
    return true;
}

const NotationReader reordered_set_reader = {
    .kind = COMPARE_NOTATION, .suits = has_another_order, .read = read_set, .write = write_set};
