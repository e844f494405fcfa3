/* Digests outlive releases, and a release may change the canonical bytes of some types. This says which. */
#pragma once

#include "checks/values/comparison.h"

/* Raise it with each such change, and add the types to revision.c. A record that states none is of the first. */
enum { FIRST_CANONICAL_REVISION = 1, CANONICAL_REVISION = 2 };

/* Whether some value of the target may have had other canonical bytes under that revision. */
bool revision_affects_target(int32_t revision, const Comparison *comparison);
