/* The statement that a person can run to see the rows that a check read. */
#pragma once

#include "checks/plan/relation.h"

/* It leaves out any sample, and holds no secret. */
char *shown_select(const Relation *relation);
