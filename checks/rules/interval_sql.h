/* SQL that says whether a column's value lies in a rule's intervals. */
#pragma once

#include "checks/rules/row_rule.h"

/* Neither holds for a value that only the client can place, such as a float close to a bound. */
typedef struct {
    GString *inside;
    GString *outside;
} IntervalConditions;

/* Appends both conditions. False if the column's type, or a bound, leaves none. */
bool interval_conditions(const Plan *plan, Side side, const Relation *relation, const RowRule *rule,
                         const IntervalConditions *conditions);
