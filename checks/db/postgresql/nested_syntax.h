/* What reading and writing PostgreSQL's text for nested values have in common. */
#pragma once

#include "checks/db/type.h"

enum { POSTGRESQL_MAX_DIMENSIONS = 6 };

/* JSON has no way to give an array's bounds. Where that is allowed, they go before it: @"[0:1]"[5,6]. */
enum { JSON_BOUNDS = '@' };

/* What comes between an array's elements of this type. */
char postgresql_array_delimiter(const DbType *element);

/* int2vector and oidvector: arrays that always start at 0, and are written 1 2 3. */
bool postgresql_is_vector(const DbType *type);

/* A range of integers or dates, which the server stores as [a,b) however it was written. */
bool postgresql_is_discrete_range(const DbType *type);

/* Whether any of those goes by this type's name. */
bool postgresql_syntax_needs_name(const DbType *type);
