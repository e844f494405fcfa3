/* A share ("0.5%") or an amount ("10"), compared exactly. */
#pragma once

#include "checks/values/number.h"

/*
 * Below 0, 0 or above as `difference` is under, at or over the threshold. A share is of `whole`; any difference
 * from a whole of zero is 100%. Neither is negative.
 */
int threshold_compare(const char *threshold, const Ratio *difference, const Ratio *whole);

bool threshold_is_share(const char *threshold);
