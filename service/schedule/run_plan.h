/* The jobs of one `run`: which tables and partitions it means, and performing them. */
#pragma once

#include "service/config/date_range.h"
#include "service/schedule/job_batch.h"

typedef struct {
    CheckOptions options;
    DateRange range;
    char **patterns; /* ids and globs; NULL: every table */
    GTimeSpan wait;  /* for signals */
} RunRequest;

typedef struct {
    const RunRequest *request; /* borrowed */
    Checker *checker;
    TableSet *tables;
    GArray *jobs;
    GPtrArray *broken; /* BrokenEntry: those that the request takes in */
} RunPlan;

/* A pattern that matches no table is an error. */
RunPlan *run_plan_new(const Config *config, const RunRequest *request, GError **error);
void run_plan_free(RunPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunPlan, run_plan_free)

/* Adds each TableResult to `results`, those of revisits too, also if it fails or is interrupted. */
MUST_CHECK bool run_plan_perform(RunPlan *plan, GPtrArray *results, GError **error);
