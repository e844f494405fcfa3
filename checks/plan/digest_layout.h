/*
 * A digest's layout is all that it takes to compute it again from the target alone: the columns in their order, the
 * source's type for each, and a hash of the settings. It is JSON in ASCII, and holds no row's value and no SQL.
 */
#pragma once

#include "checks/plan/plan.h"

/* `hash` is the servers' under pushdown, and HASH_AUTO for a stream. The caller frees what both return. */
char *digest_layout_write(const Plan *plan, HashKind hash);
char *digest_layout_id(const char *layout);

/*
 * Plans to read of the target what the request's record has: every column of its digest; or else, with
 * `no_digest_reason` set, the columns of its sums.
 */
MUST_CHECK bool plan_follow_record(Plan *plan, GError **error);
