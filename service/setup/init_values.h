/* `values` rules, from the labels of enums. */
#pragma once

#include "service/setup/proposal.h"

/* Labels by the name of their type, so that the source is asked once for each. */
GHashTable *enum_labels_cache_new(void);

void init_propose_values(DbPool *source, GHashTable *labels_cache, Proposal *proposal);
