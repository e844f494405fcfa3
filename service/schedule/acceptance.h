/* Whether a check found only what a person has accepted. */
#pragma once

#include "checks/model/result.h"

/*
 * After accepted differences: `later` is no more severe, has no more differing rows, and lists no row, sum or schema
 * difference that `accepted` did not have. It breaks no other rule, and none in more or other rows, and has no other
 * learned cause or emptied column. After an accepted error: it is the same error, or a database cannot be reached,
 * which says nothing new of the data. `accepted` is NULL if the history no longer has that check.
 */
bool acceptance_covers(const TableResult *accepted, const TableResult *later);
