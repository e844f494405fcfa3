/* Whether each partition of the target holds a day's rows, and by which time, or a snapshot of the whole source. */
#pragma once

#include "service/setup/proposal.h"

/* Reads a few of the target's rows to tell. */
void init_propose_partition(DbPool *target, Proposal *proposal);
