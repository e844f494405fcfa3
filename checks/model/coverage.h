/* How much of a partition a check saw. A later check can only clear a difference that it would have found too. */
#pragma once

#include "checks/model/result.h"

typedef struct {
    double sample;    /* the share of keys that it read */
    Level level;      /* 0 if it counted no rows: it failed, or compared only the schemas */
    bool read_source; /* or its record; false if the target was only held against the signal's count */
} Coverage;

Coverage coverage_of(const TableResult *result);

/*
 * Whether a check with coverage `later` would find all that one with `earlier` found. Each sample reads other keys, so
 * only a whole read supersedes one. An `earlier` with a sample of 0 rests on no particular rows.
 */
bool coverage_supersedes(Coverage later, Coverage earlier);
