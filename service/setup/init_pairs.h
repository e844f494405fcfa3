/* Finds each of the source's tables in the target. */
#pragma once

#include "service/setup/proposal.h"

/* Proposal: one for each table of the source, or for each family of shards. */
GPtrArray *init_pair_tables(DbPool *const connections[SIDES], GError **error);
