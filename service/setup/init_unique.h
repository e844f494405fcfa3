/* `unique` rules, from the unique keys that the check's own key does not imply. */
#pragma once

#include "service/setup/proposal.h"

void init_propose_unique(Proposal *proposal);
