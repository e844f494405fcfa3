/* What a DataX job says of one target table. Nothing in it has been held against a database. */
#pragma once

#include "service/setup/datax/job_filter.h"

enum { DATAX_MAX_FILE_BYTES = 4 << 20, DATAX_MAX_TABLES_IN_FILE = 10000 };

typedef struct {
    GPtrArray *urls; /* JdbcUrl. DataX takes the first that answers */
    char *password;  /* as the job has it, perhaps a variable; or NULL */
} JobLogin;

typedef struct {
    const JobLogin *login; /* NULL for a table that is written as files */
    char *name;            /* [schema.]name, as a config writes it. NULL for a query with no table of its own */
} JobTable;

typedef struct {
    char *source; /* for a computed column, the target's name again */
    char *target;
    char *sql; /* what is read in its place, with {column}; or NULL */
} JobColumn;

typedef struct {
    char *column;       /* NULL if a path gives the value alone */
    const char *format; /* static, or NULL if nothing shows it */
    VariableMeaning meaning;
} JobPartition;

typedef struct {
    char *origin;      /* the file, from the folder */
    char *name;        /* of its entry; NULL until job_merge() */
    GPtrArray *logins; /* JobLogin */

    GArray *sources;            /* JobTable */
    char *query;                /* read in their place, on each of their connections; or NULL */
    bool query_has_all_columns; /* of its table */
    bool query_unites_shards;
    JobFilter filter;

    JobTable target;
    char *target_folder;       /* that its files' folder lies in; NULL for a database's table */
    GPtrArray *target_columns; /* the names that the writer lists; empty for * */
    GArray *partition;         /* JobPartition, of the target */
    GPtrArray *constants;      /* SQL conditions that the rows written meet, such as region = 'cn' */
    char *target_where;       /* the constants that mark its rows; NULL until job_merge(), or if all rows are its own */
    bool empties_target;      /* before each load */
    bool owns_only_constants; /* the target's other rows are known to be another job's */

    GArray *columns; /* JobColumn */
    bool copies_all; /* the reader has a *, and `columns` is empty */
    GPtrArray *notes;
} DataxJob;

DataxJob *datax_job_new(const char *origin);
void datax_job_free(DataxJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataxJob, datax_job_free)

void datax_job_note(DataxJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes `column`. A column that the job has already is not added again. */
void datax_job_add_partition(DataxJob *job, char *column, const JobVariable *value);

/* [schema.]name with a * for each number in the name: the same for all shards. */
char *job_shard_stem(const char *table);

static inline const JdbcUrl *job_login_url(const JobLogin *login)
{
    return login->urls->pdata[0];
}
