/*
 * An ODBC driver that blocks in the functions which STALL_IN names, until the file `go` exists. It is linked to a real
 * driver, which does all else. It reports each function that it enters by making a file of that name.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <sql.h>
#include <sqlext.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Statements block only once one has had this text, so that the catalog can be read. */
#define MARKER "'stall here'"

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static _Thread_local bool marked;

static void stall(const char *function)
{
    const char *wanted = getenv("STALL_IN");
    close(open(function, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    while (wanted != NULL && strstr(wanted, function) != NULL && access("go", F_OK) != 0)
        usleep(20 * 1000);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
SQLRETURN SQLDriverConnect(SQLHDBC connection, SQLHWND window, SQLCHAR *text, SQLSMALLINT length, SQLCHAR *out,
                           SQLSMALLINT capacity, SQLSMALLINT *out_length, SQLUSMALLINT completion)
{
    stall(__func__);
    return REAL(SQLDriverConnect)(connection, window, text, length, out, capacity, out_length, completion);
}

SQLRETURN SQLExecDirect(SQLHSTMT statement, SQLCHAR *text, SQLINTEGER length)
{
    marked = strstr((const char *)text, MARKER) != NULL;
    if (marked)
        stall(__func__);
    return REAL(SQLExecDirect)(statement, text, length);
}

SQLRETURN SQLFetch(SQLHSTMT statement)
{
    if (marked)
        stall(__func__);
    return REAL(SQLFetch)(statement);
}

SQLRETURN SQLGetData(SQLHSTMT statement, SQLUSMALLINT column, SQLSMALLINT type, SQLPOINTER value, SQLLEN capacity,
                     SQLLEN *length)
{
    if (marked)
        stall(__func__);
    return REAL(SQLGetData)(statement, column, type, value, capacity, length);
}

SQLRETURN SQLCancel(SQLHSTMT statement)
{
    (void)statement;
    stall(__func__);
    return SQL_SUCCESS;
}

SQLRETURN SQLDisconnect(SQLHDBC connection)
{
    stall(__func__);
    return REAL(SQLDisconnect)(connection);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

__attribute__((destructor)) static void unload(void)
{
    stall(__func__);
}
