/* A rule that `init` proposes. */
#pragma once

#include "checks/model/rule.h"

typedef struct {
    RuleKind kind;
    GPtrArray *columns; /* names, borrowed from the source's description */
    GPtrArray *values;
    bool has_blank_label; /* the enum has a label that a rule may take for NULL */
    char *table;
    GPtrArray *to;     /* borrowed likewise */
    const char *doubt; /* why a faithful copy might break it, so that it is commented out; or NULL. Static */
} ProposedRule;

/* Its lists are empty. */
ProposedRule *proposed_rule_new(RuleKind kind);
void proposed_rule_free(ProposedRule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProposedRule, proposed_rule_free)
