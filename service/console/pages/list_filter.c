#include "service/console/pages/list_filter.h"

#include "common/names.h"

#include <string.h>

struct ListFilter {
    const char *name;
    char *pattern; /* `name`, trimmed, and folded unless it is a glob */
    const char *owner;
    bool has_state;
    GHashTable *owners;
};

ListFilter *list_filter_new(const ConsoleRequest *request)
{
    ListFilter *filter = g_new(ListFilter, 1);
    *filter = (ListFilter){.name = request_parameter(request, "name"),
                           .owner = request_parameter(request, "owner"),
                           .has_state = request_parameter(request, "state") != NULL,
                           .owners = g_hash_table_new(g_str_hash, g_str_equal)};
    if (filter->name)
        filter->pattern =
            g_strstrip(name_is_glob(filter->name) ? g_strdup(filter->name) : g_utf8_casefold(filter->name, -1));
    if (filter->owner)
        g_hash_table_add(filter->owners, (char *)filter->owner);
    return filter;
}

void list_filter_free(ListFilter *filter)
{
    g_hash_table_unref(filter->owners);
    g_free(filter->pattern);
    g_free(filter);
}

static bool name_passes(const char *pattern, const char *name)
{
    if (name_is_glob(pattern))
        return name_matches(pattern, name);
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return strstr(folded, pattern) != NULL;
}

bool list_filter_passes(ListFilter *filter, const char *name, const char *owner)
{
    if (owner)
        g_hash_table_add(filter->owners, (char *)owner);
    return (!filter->owner || g_strcmp0(filter->owner, owner) == 0) &&
           (!filter->pattern || name_passes(filter->pattern, name));
}

json_t *list_filter_json(const ListFilter *filter)
{
    json_t *owners = json_array();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(filter->owners), (GCompareFunc)strcmp);
    for (const GList *each = names; each; each = each->next)
        json_array_append_new(
            owners, json_pack("{ss sb}", "owner", each->data, "chosen", g_strcmp0(each->data, filter->owner) == 0));
    return json_pack("{ss? so sb}", "name", filter->name, "owners", owners, "is_set",
                     filter->name || filter->owner || filter->has_state);
}

bool list_filter_read_state(const ConsoleRequest *request, const char *const *codes, size_t count, size_t *chosen,
                            GError **error)
{
    const char *code = request_parameter(request, "state");
    g_autoptr(GString) all = g_string_new(NULL);
    for (*chosen = 0; *chosen < count; (*chosen)++) {
        if (g_strcmp0(code, codes[*chosen]) == 0)
            return true;
        g_string_append_printf(all, "%s%s", all->len ? ", " : "", codes[*chosen]);
    }
    return !code || FAIL(error, ERROR_USAGE, "the filter's state must be one of %s", all->str);
}
