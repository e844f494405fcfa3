#include "checks/verdict/pattern_summary.h"

void variety_add(Variety *variety, uint32_t hash)
{
    for (uint32_t i = 0; i < variety->count; i++)
        if (variety->hashes[i] == hash)
            return;
    if (variety->count < ENOUGH_VARIETY)
        variety->hashes[variety->count++] = hash;
}

bool variety_rules_out_chance(const Variety *variety, int64_t rows, int64_t paired)
{
    return variety->count == ENOUGH_VARIETY || (variety->count == 2 && rows > paired / 2);
}

static bool has_constant(Pattern pattern)
{
    return pattern == PATTERN_SHIFT || pattern == PATTERN_FROM_NULL || pattern == PATTERN_TO_NULL ||
           pattern_is_conversion(pattern);
}

static bool shares_constant(const PatternSummary *summary, const ValueChange *change)
{
    return change->detail == summary->detail && change->side == summary->side;
}

PatternSummary pattern_summary_empty(Pattern pattern)
{
    return (PatternSummary){.detail = has_constant(pattern) ? 0 : UNBOUNDED, .alone = true};
}

void pattern_summary_vote(PatternSummary *summary, const ValueChange *change)
{
    if (!has_constant(change->pattern))
        return;
    if (summary->lead == 0) {
        summary->detail = change->detail;
        summary->side = change->side;
    }
    summary->lead += shares_constant(summary, change) ? 1 : -1;
}

bool pattern_summary_add(PatternSummary *summary, const ValueChange *change, int64_t rows, bool alone)
{
    if (has_constant(change->pattern) && !shares_constant(summary, change))
        return false;
    summary->offset_varies = summary->offset_varies || (summary->rows > 0 && change->utc_offset != summary->utc_offset);
    summary->utc_offset = change->utc_offset;
    summary->rows += rows;
    summary->detail = MAX(summary->detail, change->detail);
    summary->traits |= change->traits;
    summary->places = MAX(summary->places, change->places);
    summary->conclusive = summary->conclusive || change->conclusive;
    summary->cut = summary->cut || change->cut;
    summary->alone = summary->alone && alone;
    variety_add(&summary->variety, change->hashes[SOURCE]);
    return true;
}
