/* What the changes of one pattern in one column have in common. */
#pragma once

#include "checks/verdict/value_patterns.h"

enum { ENOUGH_VARIETY = 3 };

/* Counts distinct values, by their hashes, until there are enough to rule out chance. */
typedef struct {
    uint32_t hashes[ENOUGH_VARIETY];
    uint32_t count;
} Variety;

void variety_add(Variety *variety, uint32_t hash);

/* Two values will do if their `rows` are most of the `paired` ones. */
bool variety_rules_out_chance(const Variety *variety, int64_t rows, int64_t paired);

/* For a pattern with a constant, such as a shift or a conversion, only the changes with the commonest constant. */
typedef struct {
    int64_t rows;
    int64_t detail; /* that constant, or else the largest */
    int64_t lead;   /* of `detail` and `side`, in the vote for the constant */
    Side side;
    uint32_t traits;
    int32_t places; /* the most */
    int32_t utc_offset;
    Variety variety; /* of the source's values */
    bool offset_varies;
    bool conclusive;
    bool cut;
    bool alone; /* no other column differs in these rows */
} PatternSummary;

PatternSummary pattern_summary_empty(Pattern pattern);

/* The first pass over the changes finds the commonest constant, by majority vote. */
void pattern_summary_vote(PatternSummary *summary, const ValueChange *change);

/* The second. False, with nothing added, for a change with another constant. */
bool pattern_summary_add(PatternSummary *summary, const ValueChange *change, int64_t rows, bool alone);
