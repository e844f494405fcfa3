/* The SQL script that would make the target equal to the source. It is printed, never run. */
#pragma once

#include "checks/model/request.h"
#include "checks/scan/resource_budget.h"

#include <stdio.h>

typedef struct {
    int64_t fixed[ROW_KINDS];
    int64_t in_flight; /* left alone */
    int64_t unsafe;    /* left alone; the script says why */
} RepairSummary;

/* Compares at L3, and writes one transaction that would fix the target. On failure nothing has been written. */
MUST_CHECK bool check_repair(ResourceBudget *budget, const CheckRequest *request, FILE *out, RepairSummary *summary,
                             GError **error);
