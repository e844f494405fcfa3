/* A column that marks a row as deleted, by being true or a time. */
#pragma once

#include "checks/plan/relation.h"

/* The condition that it marks the row, which is never NULL in SQL. NULL if its type cannot be such a mark. */
char *delete_flag_condition(const Relation *relation, const DbColumn *column);

/* Leaves out of the relation the rows that the column of that name marks. */
MUST_CHECK bool delete_flag_apply(Relation *relation, const char *name, GError **error);
