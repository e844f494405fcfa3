/* A row rule as SQL. The server decides only the rows on which it is sure to agree with row_tester.h. */
#pragma once

#include "checks/rules/row_rule.h"

/*
 * An expression that is 1 for a row that belongs in the rule's tally, 0 for one that does not, and NULL for one that
 * must be fetched. Returns NULL if the server could decide no row.
 */
char *row_rule_sql(const Plan *plan, Side side, const Relation *relation, const RowRule *rule);
