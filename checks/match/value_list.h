/* Looking rows up by a column's canonical values. */
#pragma once

#include "checks/plan/plan.h"

/*
 * Appends the condition that the input is one of `values`: one or more CanonicalValue, of which only the first may be
 * NULL. A value that the column's type cannot hold is not there to be found.
 */
void sql_append_one_of(Sql *sql, const Input *input, Codec *codec, const GPtrArray *values);
