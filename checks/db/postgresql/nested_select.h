/*
 * Arrays, composites and hstores are selected as JSON. A value that JSON would not hold whole is selected as
 * PostgreSQL's own text instead, which is never valid JSON.
 */
#pragma once

#include "checks/db/type.h"

/* For sql_fill(). `portable` is slower, but does without array_dims(), which a compatible engine may lack. */
const char *postgresql_nested_select(const DbType *type, bool portable);
