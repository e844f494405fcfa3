/* Tests rows as they are read. This is the only definition of what fails a row rule. */
#pragma once

#include "checks/rules/row_rule.h"
#include "checks/rules/rule_tally.h"
#include "checks/scan/row_observer.h"

/* It borrows `rules`, which holds RowRule, and `fingerprint`. */
RowObserver row_tester_observer(const GPtrArray *rules, const char *fingerprint);

/* For RowObserver.fingerprint. */
char *row_tester_fingerprint(const GPtrArray *rules);

/* Adds what that observer wrote to `tallies`, which has one for each of the table's `count` rules. */
MUST_CHECK bool row_tester_collect(HashPartitions *observed, RuleTally *tallies, guint count, GError **error);
