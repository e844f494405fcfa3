#include "service/setup/proposal.h"

#include "common/names.h"
#include "common/terminal.h"

Proposal *proposal_new(const char *schema, const char *name)
{
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){
        .schema = g_strdup(schema), .name = g_strdup(name), .key = g_ptr_array_new(), .sums = g_ptr_array_new()};
    return proposal;
}

void proposal_free(Proposal *proposal)
{
    for (Side side = SOURCE; side < SIDES; side++)
        g_clear_pointer(&proposal->tables[side], db_table_free);
    g_ptr_array_unref(proposal->key);
    g_ptr_array_unref(proposal->sums);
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

bool column_name_is_printable(const DbColumn *column)
{
    g_autofree char *safe = terminal_safe(column->name);
    return g_str_equal(safe, column->name);
}

bool column_name_matches(const DbColumn *column, const char *pattern)
{
    g_autofree char *folded = name_fold(column->name);
    return column_name_is_printable(column) && g_regex_match_simple(pattern, folded, 0, 0);
}
