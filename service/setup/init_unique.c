#include "service/setup/init_unique.h"

#include "service/setup/init_rule_columns.h"

static bool has_all(const GPtrArray *names, const GPtrArray *wanted)
{
    for (guint i = 0; i < wanted->len; i++)
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)names, wanted->pdata[i], g_str_equal, NULL))
            return false;
    return true;
}

/* By the check's key, a unique key of fewer columns, or an earlier one of the same. */
static bool is_implied(const Proposal *proposal, guint position)
{
    const GPtrArray *indexes = proposal->tables[SOURCE]->indexes;
    const GPtrArray *columns = ((const DbIndex *)indexes->pdata[position])->columns;
    for (guint i = 0; i < indexes->len; i++) {
        const DbIndex *other = indexes->pdata[i];
        if (other->unique && has_all(columns, other->columns) && (i < position || other->columns->len < columns->len))
            return true;
    }
    const GPtrArray *key = proposal->findings->key;
    return proposal->findings->refuses_key || (key->len > 0 && has_all(columns, key));
}

void init_propose_unique(Proposal *proposal)
{
    const GPtrArray *indexes = proposal->tables[SOURCE]->indexes;
    for (guint i = 0; i < indexes->len; i++) {
        const DbIndex *index = indexes->pdata[i];
        if (!index->unique || is_implied(proposal, i))
            continue;
        g_autoptr(ProposedRule) rule = proposed_rule_new(RULE_UNIQUE);
        const char *obstacle = rule_find_columns(proposal, index->columns, rule->columns, &rule->doubt);
        if (proposal->is_sharded)
            rule->doubt = "each shard enforces it only among its own rows";
        if (obstacle)
            rule_note_left_out(proposal, RULE_UNIQUE, index->columns, obstacle);
        else
            g_ptr_array_add(proposal->rules, g_steal_pointer(&rule));
    }
}
