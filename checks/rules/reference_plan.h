/* The two tables of a `references` rule, with their columns read alike. */
#pragma once

#include "checks/rules/cluster_groups.h"

typedef struct {
    TableSpec parent_spec;
    Partition parent_partition;
    Plan *whole_parent;
    Plan *child_plan;
    Plan *parent_plan;
    GroupedColumns child;
    GroupedColumns parent;
} ReferencePlan;

/* `whole` is the check's plan. Of the parent it selects the same snapshot, or else all partitions up to this one. */
ReferencePlan *reference_plan_new(ResourceBudget *budget, const Plan *whole, const Rule *rule, Side side,
                                  GError **error);
void reference_plan_free(ReferencePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReferencePlan, reference_plan_free)

/* Makes `plan` read its values as `model` does, so that the values of one can be sought in the other. */
void reference_plan_read_like(const ReferencePlan *plan, const ReferencePlan *model);
