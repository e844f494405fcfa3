/* A paired table's settings: what its rows bear out, its sums and its level. */
#pragma once

#include "service/setup/proposal.h"

/* Samples the table and fills in its settings, or its problem. `pools` go with the request's connections. */
void init_propose(Proposal *proposal, DbPool *const *pools, GTimeZone *timezone);
