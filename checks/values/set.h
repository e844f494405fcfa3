/* MySQL's SET against an array, JSON or another SET: the list of its labels, in any order. */
#pragma once

#include "checks/values/notation.h"

/* For two sets that declare their labels in different orders. Any other two write equal sets as equal text. */
extern const NotationReader reordered_set_reader;

/* Whether one type is a SET and the other is such a list. */
bool set_is_against_list(const Comparison *comparison);

/* a,c becomes ["a","c"]. */
void set_append_json(GString *json, const Value *text);

/* Puts the canonical bytes of a list of scalars in order. Any other bytes stay as they are, and so equal no set. */
void set_sort(GString *canonical);
