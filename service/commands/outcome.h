/* How `run`, `tick` and `diff` end: their results printed, and their exit status. */
#pragma once

#include "service/commands/command.h"
#include "service/reports/signoff/provenance.h"

typedef struct {
    const char *run_id;
    bool recorded; /* the history has the run */
    bool resumed;
    GPtrArray *results;     /* TableResult, which may be summaries; printing sorts it */
    const GPtrArray *notes; /* strings about the run as a whole; or NULL */
    int64_t started_at;
    bool is_diff;
    const GPtrArray *objects;     /* of a diff: ObjectResult, or NULL if they were not compared */
    const Provenance *provenance; /* of a diff; else NULL */
} Outcome;

void outcome_print(const Invocation *call, const Outcome *outcome);

ExitStatus outcome_status(const GPtrArray *results, Severity fail_on);

/* An object that is missing or differs is a warning. `objects` may be NULL. */
ExitStatus outcome_status_of_objects(const GPtrArray *objects, Severity fail_on);
