/* `references` rules, from foreign keys. */
#pragma once

#include "service/setup/proposal.h"

/* Asks the source once, for all of `proposals`. If that fails, it is a warning, and there are no such rules. */
MUST_CHECK bool init_propose_references(DbPool *source, const GPtrArray *proposals, GError **error);
