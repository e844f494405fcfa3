#include "service/setup/proposed_rule.h"

ProposedRule *proposed_rule_new(RuleKind kind)
{
    ProposedRule *rule = g_new(ProposedRule, 1);
    *rule = (ProposedRule){.kind = kind,
                           .columns = g_ptr_array_new(),
                           .values = g_ptr_array_new_with_free_func(g_free),
                           .to = g_ptr_array_new()};
    return rule;
}

void proposed_rule_free(ProposedRule *rule)
{
    g_ptr_array_unref(rule->columns);
    g_ptr_array_unref(rule->values);
    g_ptr_array_unref(rule->to);
    g_free(rule->table);
    g_free(rule);
}
