/* Writes a job's SQL as a config holds it: with placeholders for the scheduler's variables and the server's clock. */
#pragma once

#include "service/setup/datax/job_variables.h"
#include "service/setup/datax/sql_tokens.h"

typedef struct {
    JobVariables *variables;
    SqlFlavor flavor;
    bool drops_qualifiers; /* t.id becomes id */
    const char *column;    /* this column becomes {column}; may be NULL */
} JobSqlStyle;

/* Learns how dates are spelt from what stands around their variables, as in to_date('${dt}', 'yyyymmdd'). */
void job_sql_learn_formats(SqlSpan span, JobVariables *variables);

/* Whether it reads the server's clock. */
bool job_sql_reads_clock(SqlSpan span);

/* Whether a variable in it has that meaning. Gives that variable's place in a token, or NULL. */
const char *job_sql_find_variable(SqlSpan span, JobVariables *variables, VariableMeaning meaning);

bool job_sql_has_variable(SqlSpan span);

/* Whether it calls a cipher, such as aes_decrypt(), whose key is as secret as a password. */
bool job_sql_holds_key(SqlSpan span);

/* Fails on a secret, on a variable that no placeholder stands for, and on text that a config would take for a
 * placeholder. */
char *job_sql_write(SqlSpan span, const JobSqlStyle *style, GError **error);
