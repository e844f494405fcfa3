/* A table's key, amounts, time of last change and level, from the names and types of its columns. */
#pragma once

#include "service/setup/proposal.h"

/* Describes a paired table and fills in its settings, or its problem. */
void init_propose(DbPool *const connections[SIDES], Proposal *proposal);
