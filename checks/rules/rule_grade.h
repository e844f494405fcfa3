/* What a rule's counts mean for the result. */
#pragma once

#include "checks/model/result.h"

/* For `rows`: how many a partition of that size is short or over. */
int64_t rule_rows_off(const Rule *rule, int64_t rows);

/* Whether that many of that many rows may fail. */
bool rule_allows(const Rule *rule, int64_t failing, int64_t rows);

/* `source_failing` may be COUNT_UNKNOWN. Rows in flight may have failed at the source when the sync read them. */
RuleOrigin rule_origin_of(int64_t failing, int64_t source_failing, const TableResult *result);

/* Words a rule's result, whose other fields are set. If it is broken, that becomes a finding. */
void rule_grade(const Rule *rule, const Waiver *waiver, RuleResult *outcome, TableResult *result);
