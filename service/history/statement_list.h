/* Statements that are collected, to be sent to the history together. */
#pragma once

#include "service/history/rows.h"

typedef struct {
    const char *sql;
    const Arg *args;
} Statement;

/* An array of Statement. */
GArray *statements_new(void);

/* Copies `args`. `sql` must outlive the array. */
void statements_add(GArray *statements, const char *sql, const Arg *args);

/* The INSERT of one row, where `into` is such as "runs (id, host)". */
char *statement_insert_sql(const char *into, size_t width);
