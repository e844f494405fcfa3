/* Which hash function the servers are asked to compute. */
#pragma once

#include "checks/plan/plan.h"

/*
 * Gives the hash that the settings ask for, if every server of these sides computes it correctly on a known text; with
 * "auto", the first such hash. If there is none, it gives HASH_AUTO.
 */
MUST_CHECK bool hash_choose(const Plan *plan, const bool sides[SIDES], HashKind *hash, GError **error);
