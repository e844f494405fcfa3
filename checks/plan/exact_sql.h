/*
 * SQL that says exactly what a column's canonical value is, where a checksum's text need only tell values apart. Each
 * function is for a dialect that has checksums, and gives NULL if the column's type or rules leave it no such SQL.
 */
#pragma once

#include "checks/plan/plan.h"

/* True if the value is NULL, or is read as NULL. Otherwise it is false or NULL, so it belongs in a CASE. */
char *exact_sql_is_null(const Plan *plan, const Relation *relation, size_t column);

/* A stored text, trimmed as the comparison trims it. NULL in SQL if the server cannot convert it. */
char *exact_sql_stored_text(const Plan *plan, const Relation *relation, size_t column);

/*
 * A text that equal values, and no others, have. For text and numbers it is what show_canonical() gives. It is NULL in
 * SQL for a value whose text is not certain.
 */
char *exact_sql_value_text(const Plan *plan, const Relation *relation, size_t column);

/* A text in the form that =, < and IN compare by code point. */
char *exact_sql_comparable(const Relation *relation, const char *text);

/* Whether the server's regular expression is found in the text. Its $ may also match before a last line end. */
char *exact_sql_search(const Relation *relation, const char *text, const char *regex);

/* The same, but false for a text that is not all printable ASCII. On the others, all servers agree. */
char *exact_sql_search_ascii(const Relation *relation, const char *text, const char *regex);
