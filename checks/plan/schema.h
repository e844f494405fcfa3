/* Compares the two sides' definitions by meaning, whatever each engine calls them. */
#pragma once

#include "checks/plan/plan.h"

/* Adds the findings. Those that are differences have `differs` set; grading them is the caller's. */
void schema_compare(const Plan *plan, TableResult *result);
