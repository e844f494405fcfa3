/* Whether one partition's bad result only repeats another's. */
#pragma once

#include "alerting/alert.h"

/*
 * True if `later` has the severity and the faults of `told`: the same causes, broken rules and
 * schema differences, no other kind of row or column, and a share of bad rows that has neither grown by over a quarter
 * nor, from over ten rows, fallen below two fifths. Both are of that problem.
 */
bool result_recurs(Problem problem, const TableResult *told, const TableResult *later);
