/* The SQL script that would make the target equal to the source. It is printed, never run. */
#pragma once

#include "checks/model/request.h"
#include "checks/scan/resource_budget.h"

#include <stdio.h>

typedef struct {
    int64_t fixed[ROW_KINDS];
    int64_t in_flight;      /* left alone */
    int64_t waived;         /* left alone */
    int64_t unsafe;         /* left alone; the script says why */
    GPtrArray *transformed; /* names of the columns that the sync changes, which it leaves alone */
} RepairSummary;

void repair_summary_clear(RepairSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RepairSummary, repair_summary_clear)

/*
 * Compares at L3, and writes one transaction that would fix the target. `overwrite` is globs, or NULL, for the columns
 * to write even if the sync seems to change them. On failure nothing has been written.
 */
MUST_CHECK bool check_repair(ResourceBudget *budget, const CheckRequest *request, char *const *overwrite, FILE *out,
                             RepairSummary *summary, GError **error);
