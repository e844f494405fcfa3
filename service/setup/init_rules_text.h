/* The rules in the config that `init` prints. */
#pragma once

#include "service/setup/proposal.h"

/* The lines that explain them, above `tables`. Static; empty if no table has a rule or a note. */
const char *init_rules_comment(const GPtrArray *proposals);

/* Appends ` rules = ( … );` if the table has any, and to `notes` a comment for each constraint that got none. */
void init_write_rules(GString *out, GString *notes, const Proposal *proposal);
