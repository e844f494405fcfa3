/* Which sides can be pushed down, with which hash, and the count that sizes the buckets. */
#pragma once

#include "checks/pushdown/pushdown.h"
#include "checks/pushdown/side_methods.h"

/*
 * Sets `*pushdown` if a side can be pushed down as `methods` asks, and `*why_not` if a side cannot, to a reason that
 * the caller frees. It may count a side's rows.
 */
MUST_CHECK bool pushdown_prepare(ResourceBudget *budget, const Plan *plan, const SideMethod methods[SIDES],
                                 Pushdown **pushdown, char **why_not, GError **error);

/* Fails if a server's checksums lack rows, as when it drops the end of a result and does not say so. */
MUST_CHECK bool pushdown_confirm_whole(const Pushdown *pushdown, ResourceBudget *budget, GError **error);

const char *pushdown_hash_name(const Pushdown *pushdown);
