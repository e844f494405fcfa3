/* Row rules on a side whose rows the check did not read. */
#pragma once

#include "checks/rules/row_rule.h"
#include "checks/rules/rule_reader.h"
#include "checks/rules/rule_tally.h"

/* `rules` holds RowRule, of the reader's plan. Fills in their tallies, of which there is one for each of the table's.
 */
MUST_CHECK bool row_rules_query(const RuleReader *reader, const GPtrArray *rules, RuleTally *tallies, GError **error);

/* Whether the server takes what would be asked of it. It reads no row. */
MUST_CHECK bool row_rule_try(const RuleReader *reader, const RowRule *rule, GError **error);
