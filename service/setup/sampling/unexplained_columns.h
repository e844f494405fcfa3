/* Columns whose copies differ by no known rule: which to ignore, and which to leave to alert. */
#pragma once

#include "service/setup/sampling/agreement.h"

/*
 * Only text that is always replaced is ignored, and a secret that is always blanked. Numbers, other blanked values, and
 * cut or garbled text stay compared. `plain` is how the two agree as they are.
 */
void sample_settle_unexplained(TableSample *sample, guint source, guint target, Agreement plain);

/* Pairs columns by their places. A copy that is both renamed and damaged agrees with nothing, and would be ignored. */
void sample_pair_damaged(TableSample *sample);
