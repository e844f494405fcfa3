/* Rules can read columns that another entry masks. */
#pragma once

#include "service/config/config.h"

/*
 * Gives a table of rules alone the masks of each entry that may have the same target, and a table with an `sql` rule
 * its `connection_masks`.
 */
void shared_masks_add(Config *config);
