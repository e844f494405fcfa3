/* Samples a table on both sides, tries the ways in which a sync may have copied it, and keeps what the rows bear out.
 */
#pragma once

#include "service/setup/sampling/findings.h"
#include "service/setup/sampling/sampled_side.h"
#include "service/setup/sampling/sync_hints.h"

/* Never NULL: where no rows can be read, names decide, and the findings say so. They borrow from `sides`. */
Findings *infer_settings(SampledSide *const sides[SIDES], const SyncHints *hints);
