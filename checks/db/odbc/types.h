/* Maps ODBC's description of a column to a DbType. */
#pragma once

#include "checks/db/odbc/session.h"
#include "checks/db/type.h"

typedef struct {
    const char *name;
    const char *type_name; /* the engine's, usually without bounds */
    int64_t sql_type;
    int64_t size;   /* 0 if unknown */
    int64_t places; /* negative if unknown */
} OdbcColumn;

DbColumn *odbc_column_new(const OdbcSession *session, const OdbcColumn *described);
