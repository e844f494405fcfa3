#include "service/setup/proposal.h"

#include "common/names.h"
#include "service/setup/config_writer.h"
#include "service/setup/proposed_rule.h"

Proposal *proposal_new(const char *schema, const char *name)
{
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){.schema = g_strdup(schema),
                           .name = g_strdup(name),
                           .key = g_ptr_array_new(),
                           .sums = g_ptr_array_new(),
                           .rules = g_ptr_array_new_with_free_func((GDestroyNotify)proposed_rule_free),
                           .rule_notes = g_ptr_array_new_with_free_func(g_free)};
    return proposal;
}

void proposal_free(Proposal *proposal)
{
    for (Side side = SOURCE; side < SIDES; side++)
        g_clear_pointer(&proposal->tables[side], db_table_free);
    g_ptr_array_unref(proposal->key);
    g_ptr_array_unref(proposal->sums);
    g_ptr_array_unref(proposal->rules);
    g_ptr_array_unref(proposal->rule_notes);
    g_free(proposal->schema);
    g_free(proposal->name);
    g_free(proposal->target);
    g_free(proposal->problem);
    g_free(proposal->reason);
    g_free(proposal);
}

char *proposal_label(const Proposal *proposal)
{
    return proposal->schema ? g_strconcat(proposal->schema, ".", proposal->name, NULL) : g_strdup(proposal->name);
}

/* Braces in an `id` would be read as a placeholder, so such a table keeps the default, which is its quoted name. */
char *proposal_id(const Proposal *proposal)
{
    g_autofree char *name = name_qualify(proposal->schema, proposal->name);
    return strpbrk(name, "{}") ? g_steal_pointer(&name) : proposal_label(proposal);
}

bool column_name_is_printable(const DbColumn *column)
{
    return config_can_hold(column->name);
}

bool column_name_matches(const DbColumn *column, const char *pattern)
{
    g_autofree char *folded = name_fold(column->name);
    return column_name_is_printable(column) && g_regex_match_simple(pattern, folded, 0, 0);
}
