#include "checks/db/odbc/manager.h"

#include <odbcinst.h>
#include <pthread.h>
#include <sqlext.h>

enum { MAX_NAME_BYTES = 256 };

/* The answers are not needed, and a failure is reported by the connection that follows. */
static void read_files(void)
{
    char name[MAX_NAME_BYTES];
    SQLGetPrivateProfileString("Default", "Driver", "", name, sizeof name, "odbcinst.ini");
    SQLGetPrivateProfileString("Default", "Driver", "", name, sizeof name, "odbc.ini");
    SQLHANDLE environment = SQL_NULL_HANDLE;
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &environment)))
        return;
    SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    SQLDrivers(environment, SQL_FETCH_FIRST, (SQLCHAR *)name, sizeof name, NULL, NULL, 0, NULL);
    SQLFreeHandle(SQL_HANDLE_ENV, environment);
}

void odbc_manager_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_files);
}
