/* What a result says of the data itself, apart from how the sides compare: its rules, and what the history teaches. */
#pragma once

#include "checks/model/result.h"

#include <jansson.h>

/* Its table has no source. */
bool result_is_rules_only(const TableResult *result);

/* What the comparison gave, before any broken rule raised it. */
Severity result_severity_without_rules(const TableResult *result);

/* RuleResult, borrowed: the most severe first, and otherwise in the order of the settings. */
GPtrArray *result_broken_rules(const TableResult *result);

/* NULL if there is none. */
const RuleResult *result_find_rule(const TableResult *result, const char *name);

/* The broken rule that this finding words, or NULL. */
const RuleResult *result_rule_of_finding(const TableResult *result, const char *finding);

/* The history raised it: column_emptied, frozen or unusual_size. */
bool cause_is_learned(const Cause *cause);

/* The column of a metric `nulls:COLUMN`; NULL for any other metric. */
const char *metric_null_count_column(const Metric *metric);

/*
 * A quality fault is a broken rule of severity warning or above, a learned cause, or an emptied column. Each has a
 * name, which the history stores: rule:NAME, the cause's code, or column_emptied:COLUMN. These give new strings.
 */
GPtrArray *result_quality_faults(const TableResult *result);
char *rule_fault_name(const RuleResult *rule);

/* Whether the result has a quality fault that is not among the names in `known`. */
bool result_has_other_quality_fault(const TableResult *result, GPtrArray *known);

/* As alerts carry it: with no row's value, and without the NULL count of every column. */
json_t *result_to_alert_json(const TableResult *result);
