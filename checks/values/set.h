/* MySQL's SET against an array or JSON: the list of its labels, in any order. */
#pragma once

#include "checks/db/value.h"
#include "checks/values/comparison.h"

/* Whether one type is a SET and the other is such a list. Against any other type, a SET is text. */
bool set_is_against_list(const Comparison *comparison);

/* a,c becomes ["a","c"]. */
void set_append_json(GString *json, const Value *text);

/* Puts the canonical bytes of a list of scalars in order. Any other bytes stay as they are, and so equal no set. */
void set_sort(GString *canonical);
