#include "checks/db/mysql/features.h"

#include "checks/db/generic.h"

#include <string.h>

/* NULL if the server has no such variable. */
static const char *value_of(const GPtrArray *variables, const char *name)
{
    for (guint i = 0; i < variables->len; i++)
        if (g_strcmp0(db_cell(variables, i, 0), name) == 0)
            return db_cell(variables, i, 1);
    return NULL;
}

static bool find_timeout(Db *db, const GPtrArray *variables, GError **error)
{
    if (value_of(variables, "max_execution_time") != NULL)
        return true;
    db->lacks |= MYSQL_MAX_EXECUTION_TIME;
    /* MariaDB's is in seconds, with a fraction. Percona Server 5.6 has whole milliseconds under the same name. */
    const char *seconds = value_of(variables, "max_statement_time");
    if (seconds != NULL && strchr(seconds, '.') != NULL)
        return true;
    const char *version = value_of(variables, "version");
    return FAIL(error, ERROR_USAGE,
                "server version %s lacks a statement timeout: the oldest versions supported are MySQL 5.7 and MariaDB "
                "10.1. For an older one, or another engine that speaks their protocol, set dialect = \"generic\"",
                version != NULL ? version : "(not given)");
}

bool mysql_find_features(Db *db, GError **error)
{
    g_autoptr(GPtrArray) variables =
        db_fetch_text(db,
                      "SHOW VARIABLES WHERE Variable_name IN ('version', 'max_execution_time', 'max_statement_time', "
                      "'information_schema_stats_expiry')",
                      2, error);
    if (variables == NULL)
        return false;
    if (!find_timeout(db, variables, error))
        return false;
    if (value_of(variables, "information_schema_stats_expiry") == NULL)
        db->lacks |= MYSQL_STATISTICS_CACHE;
    GError *failure = NULL;
    if (!db_execute(db, "SELECT CAST(1 AS FLOAT)", &failure))
        db->lacks |= MYSQL_FLOAT_CAST;
    return generic_ignore_refusal(db, failure, error);
}
