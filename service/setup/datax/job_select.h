/* The parts of a job's SELECT. */
#pragma once

#include "service/setup/datax/job_sql.h"

typedef struct {
    SqlSpan expression;
    char *name;   /* its alias, else its column's; NULL if it has neither */
    char *column; /* NULL unless the expression is just a column */
    bool is_star;
} SelectItem;

typedef struct {
    GArray *tokens;
    GArray *items; /* SelectItem */
    char *table;   /* the first after FROM, as a config writes it; may be NULL */

    /* Whether it is no more than a list of one table's columns and a condition. Else `where` is empty. */
    bool is_simple;
    SqlSpan where;
} JobSelect;

/* Refuses any other statement, and a SELECT that writes or locks. */
JobSelect *job_select_parse(const char *text, SqlFlavor flavor, GError **error);
void job_select_free(JobSelect *select);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobSelect, job_select_free)

/* Whether two simple ones differ in their table alone. */
bool job_selects_are_alike(const JobSelect *first, const JobSelect *second);

/* Gives a name to each item that has none or repeats one, as a query that is read like a table needs. */
char *job_select_write(JobSelect *select, const JobSqlStyle *style, GError **error);

/* The name after each FROM, as a config writes it. */
GPtrArray *job_query_tables(const char *query, SqlFlavor flavor);

/* [schema.]name as a config writes it, or NULL if the text is anything more than a table's name. */
char *job_table_name(const char *text, SqlFlavor flavor);
