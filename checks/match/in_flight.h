/* Whether a change at the source, after the sync read it, excuses a differing row. */
#pragma once

#include "checks/match/fetched_row.h"
#include "checks/model/result.h"

typedef struct {
    const Plan *plan;
    int64_t as_of; /* 0 if no row can be in flight */
    int64_t latest_credible;
    CanonicalValue latest_in_target; /* of the updated_column; borrowed */
} InFlightRule;

InFlightRule in_flight_rule(const Plan *plan, int64_t as_of, CanonicalValue latest_in_target);

/* For an extra row, `source` is the row of its key from outside the source's filter. Either row may be NULL. */
bool row_is_in_flight(const InFlightRule *rule, DifferenceKind kind, const Row *source, const Row *target);
