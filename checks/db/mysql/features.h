/* What a server has. It is asked, since proxies and derived engines report whatever version number suits them. */
#pragma once

#include "checks/db/db.h"

/* The flags of Db.lacks. */
typedef enum {
    MYSQL_MAX_EXECUTION_TIME = 1 << 0, /* MySQL's statement timeout; a server that lacks it has MariaDB's */
    MYSQL_FLOAT_CAST = 1 << 1,         /* CAST(… AS FLOAT), which MySQL 5.7 lacks */
    MYSQL_STATISTICS_CACHE = 1 << 2,   /* information_schema_stats_expiry, from MySQL 8.0 */
} MysqlFeature;

/*
 * Sets db->lacks. Fails, naming the server's version, if it has no statement timeout: nothing would then end the query
 * of a process that has died. sql_select_limit must be pinned first.
 */
MUST_CHECK bool mysql_find_features(Db *db, GError **error);
