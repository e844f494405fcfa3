/* PostgreSQL's own text for an array, a composite or an hstore. */
#pragma once

#include "checks/db/value.h"

/*
 * Appends what to_json() gives for the value that `text` spells, but with JSON_BOUNDS before an array that does not
 * start at 1. With `from_zero`, a list that starts at 0 needs none either. False if it spells no value of the type.
 */
bool nested_text_to_json(const DbType *type, const Value *text, bool from_zero, GString *json);
