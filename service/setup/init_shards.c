#include "service/setup/init_shards.h"

#include "checks/plan/table_lookup.h"
#include "common/names.h"

static void shard_family_free(gpointer data)
{
    ShardFamily *family = data;
    g_free(family->schema);
    g_free(family->name);
    g_ptr_array_unref(family->members);
    g_free(family);
}

/* NULL unless numbers end the name. */
static char *without_numbers(const char *name)
{
    size_t length = strlen(name);
    if (length == 0 || !g_ascii_isdigit(name[length - 1]))
        return NULL;
    while (length > 0 && (g_ascii_isdigit(name[length - 1]) || name[length - 1] == '_' || name[length - 1] == '-'))
        length--;
    return length > 0 ? g_strndup(name, length) : NULL;
}

GPtrArray *shard_families(const GPtrArray *proposals)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(shard_family_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        g_autofree char *name = without_numbers(proposal->name);
        if (!name)
            continue;
        g_autofree char *qualified = name_qualify(proposal->schema, name);
        ShardFamily *family = g_hash_table_lookup(by_name, qualified);
        if (!family) {
            family = g_new(ShardFamily, 1);
            *family = (ShardFamily){g_strdup(proposal->schema), g_strdup(name), g_ptr_array_new(), true};
            g_hash_table_insert(by_name, g_steal_pointer(&qualified), family);
            g_ptr_array_add(families, family);
        }
        family->grows =
            family->grows && g_regex_match_simple("^\\D*20[1-9]\\d", proposal->name + strlen(name), G_REGEX_RAW, 0);
        g_ptr_array_add(family->members, proposal);
    }
    for (guint i = families->len; i-- > 0;)
        if (((const ShardFamily *)families->pdata[i])->members->len < 2)
            g_ptr_array_remove_index(families, i);
    return families;
}

static bool picks(const char *glob, DbPool *const *connections, guint connection_count, guint count)
{
    guint found = 0;
    for (guint i = 0; i < connection_count; i++) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(GPtrArray) names = catalog_match(connections[i], glob, &failure);
        found += names ? names->len : 0;
    }
    return found == count;
}

/* A ? for each character is tried first, since a * would also take a later orders_backup. */
char *shards_glob(const GPtrArray *names, DbPool *const *connections, guint connection_count, guint count)
{
    const char *first = names->pdata[0];
    const size_t length = strlen(first);
    size_t head = length;
    size_t tail = length;
    size_t shortest = length;
    bool same_length = true;
    for (guint i = 1; i < names->len; i++) {
        const char *name = names->pdata[i];
        const size_t own = strlen(name);
        same_length = same_length && own == length;
        shortest = MIN(shortest, own);
        while (strncmp(first, name, head) != 0)
            head--;
        while (tail > own || strcmp(first + length - tail, name + own - tail) != 0)
            tail--;
    }
    tail = MIN(tail, shortest - head);
    size_t heads[] = {head, head};
    while (heads[0] > 0 && g_ascii_isdigit(first[heads[0] - 1]))
        heads[0]--;
    while (tail > 0 && g_ascii_isdigit(first[length - tail]))
        tail--;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(heads) && !strchr(first, '"'); i++) {
        const size_t kept = heads[i / 2];
        g_autofree char *middle = i % 2 == 0 ? g_strnfill(length - kept - tail, '?') : g_strdup("*");
        g_autofree char *glob = g_strdup_printf("%.*s%s%s", (int)kept, first, middle, first + length - tail);
        if ((same_length || i % 2 == 1) && g_utf8_validate(glob, -1, NULL) &&
            picks(glob, connections, connection_count, count))
            return g_steal_pointer(&glob);
    }
    return NULL;
}
