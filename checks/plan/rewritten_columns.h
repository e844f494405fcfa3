/* Target columns whose names were normalised or cut: see common/name_pairing.h. */
#pragma once

#include "checks/plan/plan.h"

/* Gives such a column to each mapping that has none yet, with a note. A tie is added to `problems`. */
void plan_map_rewritten_columns(Plan *plan);
