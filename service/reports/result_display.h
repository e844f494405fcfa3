/* What the terminal and the pages show alike of a result's level, metrics and rules. */
#pragma once

#include "checks/model/result.h"

/* Its level; or "schema" or "rules", where no rows were compared. `method` may be NULL. */
const char *display_depth(const char *method, Level level);

/* Every column has a NULL count. One is shown only if it differs, in a column that has changed rows. */
bool display_shows_metric(const TableResult *result, const Metric *metric);

typedef struct {
    guint rules;
    guint results; /* that have any */
} BrokenRuleCount;

/* `results` holds TableResult, which may be summaries. */
BrokenRuleCount results_count_broken_rules(const GPtrArray *results);
