/* Finds a table's copy under any prefix and suffix, such as stg_erp_orders_inc. */
#pragma once

#include "service/setup/proposal.h"

/* Gives a target, which needs proof, to those that have neither one nor a problem. `copies` are CatalogEntry. */
void init_pair_by_affixes(const GPtrArray *proposals, const GPtrArray *copies);

/* Follows the sampling. Leaves out each such pair unless its rows prove it, or those of others named alike. */
void init_settle_unproven(const GPtrArray *proposals);
