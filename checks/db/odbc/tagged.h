/*
 * Reads SQLite values through ODBC without loss. Its driver prints floats to 15 digits, cuts text at a NUL, and gives a
 * blob in a form that text could also have. So each value is selected as text with a one-letter tag: i for an integer,
 * r for a real, b for a blob in hex, h for text in hex, and t for plain text.
 */
#pragma once

#include "checks/db/sql.h"

/* Dialect.read_expression */
char *odbc_tagged_expression(const DbType *type, const char *expression);

/* Decodes in place, so the value may point into `text`. */
Value odbc_decode_tagged(char *text, size_t length);
