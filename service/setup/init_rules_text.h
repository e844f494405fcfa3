/* The rules in the config that `init` prints. */
#pragma once

#include "service/setup/proposal.h"

/* The lines that explain them, above `tables`. Static; empty if no table has a rule or a note. */
const char *init_rules_comment(const GPtrArray *proposals);

/* Appends `rules = ( … );` on lines of its own, or nothing if the table has no rule and no note. */
void init_write_rules(GString *out, const Proposal *proposal);
