/* Which method each side should be read by, before asking whether its server can hash these columns. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

typedef enum { CHOSEN_BY_DEFAULT, CHOSEN_BY_TABLE, CHOSEN_BY_CONNECTION, CHOSEN_BY_CLUSTER, CHOSEN_BY_LINK } ChosenBy;

typedef struct {
    Method method; /* never METHOD_AUTO */
    ChosenBy chosen_by;
    double link_speed; /* with CHOSEN_BY_LINK: bytes a second */
} SideMethod;

/* For a large table under "auto", it may measure a link, and count the rows behind a slow one. */
MUST_CHECK bool side_methods_choose(ResourceBudget *budget, const Plan *plan, SideMethod methods[SIDES],
                                    GError **error);

/* Why, to follow the method's name: "its link gives 9.8 MB/s". The caller frees it. */
char *side_method_reason(const SideMethod *chosen);

/* False if the settings ask for a plain read: with method = "stream", or by limiting the rows a second. */
bool side_may_compute(const Plan *plan, Side side);

bool side_is_cluster(const Plan *plan, Side side);

/* The first of that side's dialects that has no checksums, or NULL. */
const Dialect *side_dialect_without_checksums(const Plan *plan, Side side);
