/* The labels of an ENUM or a SET, which are in the type's name: enum('a','it''s'). */
#pragma once

#include "checks/db/value.h"

/* In their order. NULL if the name has none, or with an error if they are not certain. */
GPtrArray *mysql_labels(const DbType *type, GError **error);

/* Appends a set's text as a column with these labels writes it. False if it has another label, or one twice. */
bool mysql_append_set(GString *out, const GPtrArray *labels, const Value *text);
