/* A check masks what it records. This hides the columns of a recorded check that were masked only after it. */
#pragma once

#include "checks/model/result.h"

void result_mask(TableResult *result, char *const *masks);

/* Whether a metric of that name gives values of a masked column. Not for `max_key`, whose name has no column. */
bool metric_name_is_masked(const char *name, char *const *masks);
