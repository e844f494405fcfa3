#include "service/setup/proposal.h"

#include "common/names.h"
#include "service/setup/proposed_rule.h"

Proposal *proposal_new(const char *schema, const char *name)
{
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){.schema = g_strdup(schema),
                           .name = g_strdup(name),
                           .sources = g_array_new(false, false, sizeof(guint)),
                           .qualified_name = name_qualify(schema, name),
                           .sums = g_ptr_array_new(),
                           .rules = g_ptr_array_new_with_free_func((GDestroyNotify)proposed_rule_free),
                           .rule_notes = g_ptr_array_new_with_free_func(g_free)};
    return proposal;
}

void proposal_free(Proposal *proposal)
{
    for (Side side = SOURCE; side < SIDES; side++)
        g_clear_pointer(&proposal->sides[side], sampled_side_free);
    g_clear_pointer(&proposal->findings, findings_free);
    g_clear_pointer(&proposal->spec.sources, g_ptr_array_unref);
    g_array_unref(proposal->sources);
    g_ptr_array_unref(proposal->sums);
    g_ptr_array_unref(proposal->rules);
    g_ptr_array_unref(proposal->rule_notes);
    g_free(proposal->schema);
    g_free(proposal->name);
    g_free(proposal->qualified_name);
    g_free(proposal->source_table);
    g_free(proposal->target);
    g_free(proposal->naming);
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
    return strpbrk(proposal->qualified_name, "{}") ? g_strdup(proposal->qualified_name) : proposal_label(proposal);
}
