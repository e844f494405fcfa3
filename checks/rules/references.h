/* The `references` rule. A row whose values the other table lacks is an orphan. */
#pragma once

#include "checks/rules/reference_plan.h"
#include "checks/rules/rule_tally.h"

/* Some of the orphans' values, and how many rows have them. */
typedef struct {
    GHashTable *values; /* GBytes: canonical tuples */
    int64_t rows;
} OrphanSample;

OrphanSample orphan_sample_new(void);
void orphan_sample_clear(OrphanSample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OrphanSample, orphan_sample_clear)

/* Of the target. A cluster whose tables are too large to fetch leaves `sample` and the tally's keys empty. */
MUST_CHECK bool references_find_orphans(const ReferencePlan *plan, RuleTally *tally, OrphanSample *sample,
                                        GError **error);

/* How many rows with the sample's values are orphans at the source. Only those values are looked up there. */
MUST_CHECK bool references_count_at_source(const ReferencePlan *source_plan, const OrphanSample *sample, int64_t *rows,
                                           GError **error);
