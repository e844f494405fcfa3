/*
 * Rules from the source's constraints. A rule goes by canonical values and reads the target, so not every constraint
 * makes one that a faithful copy passes. Such a rule gets a doubt, or gives way to a note.
 */
#pragma once

#include "service/setup/proposal.h"

/* Follows init_propose() for each of `proposals`. None has a problem or a query, and all have this source. */
MUST_CHECK bool init_propose_rules(DbPool *source, const GPtrArray *proposals, GError **error);
