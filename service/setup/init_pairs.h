/* Finds each of the source's tables in the target. */
#pragma once

#include "service/setup/proposal.h"

/* Proposal: one for each table of the source. */
GPtrArray *init_pair_tables(DbPool *const connections[SIDES], GError **error);
