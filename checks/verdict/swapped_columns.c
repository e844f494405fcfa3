/*
 * No column is tried against every other. A row's changes are sorted by their two values, which puts mirror images side
 * by side, and each such pair is a vote for its columns. A second pass counts the rows that bear out the winners.
 */
#include "checks/verdict/swapped_columns.h"

#include "checks/verdict/pattern_summary.h"

typedef struct {
    int64_t lead; /* of ColumnSwap.partner, in the vote */
    int64_t changed;
    Variety variety; /* of the pairs of values, whichever side has which */
} SwapTally;

static uint64_t unordered_values(const ValueChange *change)
{
    const uint32_t *hashes = change->hashes;
    return (uint64_t)MIN(hashes[SOURCE], hashes[TARGET]) << 32 | MAX(hashes[SOURCE], hashes[TARGET]);
}

static int compare_values(const void *first, const void *second)
{
    return (unordered_values(first) > unordered_values(second)) - (unordered_values(first) < unordered_values(second));
}

static int compare_columns(const void *first, const void *second)
{
    const ValueChange *a = first;
    const ValueChange *b = second;
    return (a->column > b->column) - (a->column < b->column);
}

static bool are_mirrored(const ValueChange *a, const ValueChange *b)
{
    return a->hashes[SOURCE] == b->hashes[TARGET] && a->hashes[TARGET] == b->hashes[SOURCE];
}

static void vote(ColumnSwap *swaps, SwapTally *tallies, size_t column, size_t partner)
{
    if (tallies[column].lead == 0)
        swaps[column].partner = (ssize_t)partner;
    tallies[column].lead += swaps[column].partner == (ssize_t)partner ? 1 : -1;
}

/* Where more than two columns share their values, the row does not say which belong together. */
static void vote_by_row(ColumnSwap *swaps, SwapTally *tallies, ValueChange *changes, size_t count)
{
    qsort(changes, count, sizeof *changes, compare_values);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && unordered_values(&changes[end]) == unordered_values(&changes[first]))
            end++;
        if (end - first != 2 || !are_mirrored(&changes[first], &changes[first + 1]))
            continue;
        vote(swaps, tallies, changes[first].column, changes[first + 1].column);
        vote(swaps, tallies, changes[first + 1].column, changes[first].column);
    }
}

bool swap_explains(const ColumnSwap *swaps, const ValueChange *change, const ValueChange *changes, size_t count)
{
    if (swaps[change->column].partner == NO_COLUMN)
        return false;
    const ValueChange wanted = {.column = (size_t)swaps[change->column].partner};
    const ValueChange *other = bsearch(&wanted, changes, count, sizeof *changes, compare_columns);
    return other != NULL && are_mirrored(change, other);
}

static void tally_row(ColumnSwap *swaps, SwapTally *tallies, const Example *example, const ValueChange *changes)
{
    for (const ValueChange *change = changes; change < changes + example->change_count; change++) {
        tallies[change->column].changed += example->count;
        if (!swap_explains(swaps, change, changes, example->change_count))
            continue;
        swaps[change->column].rows += example->count;
        variety_add(&tallies[change->column].variety, change->hashes[SOURCE] ^ change->hashes[TARGET]);
    }
}

/* To pair a masked column with one that is shown would give its values away. */
static bool may_be_paired(const PlanColumn *first, const PlanColumn *second)
{
    return first->masked == second->masked && first->part != PART_LENGTH && second->part != PART_LENGTH;
}

ColumnSwap *swapped_columns_find(const DiffEvidence *evidence, int64_t paired)
{
    const Plan *plan = evidence->plan;
    const TopK *changed = &evidence->examples.graded[ROW_CHANGED];
    ColumnSwap *swaps = g_new0(ColumnSwap, plan->columns->len);
    g_autofree SwapTally *tallies = g_new0(SwapTally, plan->columns->len);
    for (size_t i = 0; i < plan->columns->len; i++)
        swaps[i] = (ColumnSwap){.partner = NO_COLUMN};
    for (guint i = 0; i < changed->items->len; i++) {
        const Example *example = example_at(changed, i);
        g_autofree ValueChange *changes = example_changes(&evidence->examples, example);
        if (example->change_count > 1)
            vote_by_row(swaps, tallies, changes, example->change_count);
    }
    for (guint i = 0; i < changed->items->len; i++) {
        g_autofree ValueChange *changes = example_changes(&evidence->examples, example_at(changed, i));
        tally_row(swaps, tallies, example_at(changed, i), changes);
    }
    for (size_t i = 0; i < plan->columns->len; i++) {
        const ssize_t partner = swaps[i].partner;
        if (partner == NO_COLUMN)
            continue;
        const bool holds = swaps[partner].partner == (ssize_t)i &&
                           may_be_paired(plan_column(plan, i), plan_column(plan, (size_t)partner)) &&
                           2 * swaps[i].rows >= MAX(tallies[i].changed, tallies[partner].changed) &&
                           variety_rules_out_chance(&tallies[i].variety, swaps[i].rows, paired);
        if (!holds)
            swaps[i].partner = NO_COLUMN;
    }
    return swaps;
}
