/* What the terminal and the pages show alike of a result's level, metrics, schema and rules. */
#pragma once

#include "checks/model/result.h"

/* Its level; or "schema" or "rules", where no rows were compared. `method` may be NULL. */
const char *display_depth(const char *method, Level level);

/* Every column has a NULL count. One is shown only if it differs, in a column that has changed rows. */
bool display_shows_metric(const TableResult *result, const Metric *metric);

/* A schema note that loses no data: not graded, and neither a column that the target lacks nor one too narrow. */
bool display_is_harmless(const SchemaFinding *finding);

/* One line for all the harmless notes: the note itself if there is only one, and NULL if there is none. */
char *display_harmless_summary(const TableResult *result);

typedef struct {
    guint rules;
    guint results; /* that have any */
} BrokenRuleCount;

/* `results` holds TableResult, which may be summaries. */
BrokenRuleCount results_count_broken_rules(const GPtrArray *results);
