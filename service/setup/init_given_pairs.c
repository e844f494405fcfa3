#include "service/setup/init_given_pairs.h"

#include "common/names.h"
#include "service/setup/init_shards.h"

static void take_sources(Proposal *proposal, DbPool *const *pools)
{
    const GArray *sources = proposal->hint->sources;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) connections = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        const HintedTable *source = &g_array_index(sources, HintedTable, i);
        if (!g_ptr_array_find(connections, pools[source->connection], NULL)) {
            g_ptr_array_add(connections, pools[source->connection]);
            g_array_append_val(proposal->sources, source->connection);
        }
        if (source->name && !proposal->hint->query &&
            !g_ptr_array_find_with_equal_func(names, source->name, g_str_equal, NULL))
            g_ptr_array_add(names, (gpointer)source->name);
    }
    proposal->is_sharded = names->len > 1 || connections->len > 1;
    proposal->shard_count = proposal->is_sharded && names->len > 0 ? sources->len : 0;
    if (names->len == 1 && !g_str_equal(names->pdata[0], proposal->qualified_name))
        proposal->source_table = g_strdup(names->pdata[0]);
    if (names->len < 2)
        return;
    proposal->source_table = shards_glob(names, (DbPool *const *)connections->pdata, connections->len, sources->len);
    if (!proposal->source_table)
        proposal->problem = g_strdup_printf("no glob picks its %u source tables and no other", sources->len);
}

static char *naming_of(const Proposal *proposal)
{
    if (proposal->schema || strpbrk(proposal->target, "\"{}") || strpbrk(proposal->qualified_name, "\"{}"))
        return NULL;
    const char *part = g_strrstr(proposal->target, proposal->name);
    return part && !strchr(part, '.') ? g_strdup_printf("%.*s{name}%s", (int)(part - proposal->target),
                                                        proposal->target, part + strlen(proposal->name))
                                      : NULL;
}

GPtrArray *init_take_pairs(const InitRequest *request, DbPool *const *pools)
{
    GPtrArray *proposals = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
    for (guint i = 0; i < request->pairs->len; i++) {
        const PairHint *hint = &g_array_index(request->pairs, PairHint, i);
        g_autofree char *schema = NULL;
        g_autofree char *name = NULL;
        name_split(hint->name, &schema, &name);
        Proposal *proposal = proposal_new(schema, name);
        proposal->hint = hint;
        proposal->target_connection = hint->target.connection;
        proposal->target = g_strdup(hint->target.name);
        proposal->naming = naming_of(proposal);
        take_sources(proposal, pools);
        g_ptr_array_add(proposals, proposal);
    }
    return proposals;
}
