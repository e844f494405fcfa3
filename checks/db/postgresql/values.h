/* How PostgreSQL's values are selected, and written as literals. */
#pragma once

#include "checks/db/value.h"

/* Dialect.read_expression. The second is for a server that lacks POSTGRESQL_SHORTEST_FLOATS. */
char *postgresql_read_expression(const DbType *type, const char *expression);
char *postgresql_read_with_long_floats(const DbType *type, const char *expression);

/* Dialect.append_literal. */
void postgresql_append_literal(GString *out, const DbType *type, const Value *value);

/* The value as the type's input function takes it. */
GString *postgresql_input_text(const DbType *type, const Value *value);
