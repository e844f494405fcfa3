/* A result's counts of rows, in words. */
#pragma once

#include "checks/model/result.h"
#include "common/language.h"

/*
 * "source 100, target 90 (10 missing; of these, 4 in flight)", or "target 90" with no source; NULL if nothing was
 * counted. It gives the reason wherever a finding or a cause has another count of the same rows.
 */
char *row_wording_figures(const TableResult *result, Language language);
