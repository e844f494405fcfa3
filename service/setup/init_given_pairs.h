/* The pairs of tables that a request names. */
#pragma once

#include "service/setup/proposal.h"

/* Proposal: one for each pair. `pools` go with the request's connections. */
GPtrArray *init_take_pairs(const InitRequest *request, DbPool *const *pools);
