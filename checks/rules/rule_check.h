/* A table's rules, during one check. */
#pragma once

#include "checks/scan/scan.h"

typedef struct RuleCheck RuleCheck;

/* For a plan whose target exists. Fails if a row rule does not suit the tables. It reads no row. */
RuleCheck *rule_check_new(ResourceBudget *budget, const Plan *plan, GError **error);
void rule_check_free(RuleCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleCheck, rule_check_free)

/* For a first pass that reads every row of a side. NULL if no rule can use it, and for a NULL `check`. */
const RowObserver *rule_check_observer(const RuleCheck *check, Side side);

/* Takes what that observer wrote of a side. */
MUST_CHECK bool rule_check_take_scan(RuleCheck *check, Side side, const ScanOutput *output, GError **error);

/*
 * After the comparison. Queries for what no scan has given, adds each rule to the result, and raises its severity. If a
 * server refuses one rule's own query, the others still give their findings before it fails.
 */
MUST_CHECK bool rule_check_finish(RuleCheck *check, TableResult *result, GError **error);
