/* Which of a table's columns a proposed rule may name, and how far the target's copy of them can be trusted. */
#pragma once

#include "service/setup/proposal.h"
#include "service/setup/proposed_rule.h"

/* The target's copy of a column of the source. NULL if it has no plain one, or this account may not read both. */
const DbColumn *rule_target_column(const Proposal *proposal, const DbColumn *column);

/*
 * Adds to `found` the source's own spelling of each of `names`. Gives why no rule can name them together, or NULL if
 * one can. Sets `*doubt` if the types of the two sides may disagree on which values are equal. Both texts are static.
 */
const char *rule_find_columns(const Proposal *proposal, const GPtrArray *names, GPtrArray *found, const char **doubt);

/* Notes that the constraint on these columns gets no rule. */
void rule_note_left_out(Proposal *proposal, RuleKind kind, const GPtrArray *names, const char *reason);
