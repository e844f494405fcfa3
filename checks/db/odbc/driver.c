/* odbc:CONNECTION-STRING, through unixODBC. The driver itself is called on background threads: see call.h. */
#include "checks/db/drivers.h"
#include "checks/db/odbc/connect.h"
#include "checks/db/odbc/connection_string.h"
#include "checks/db/odbc/dialects.h"
#include "checks/db/odbc/encoding.h"
#include "checks/db/odbc/identity.h"
#include "checks/db/odbc/psqlodbc.h"
#include "checks/db/odbc/rows.h"
#include "checks/db/odbc/types.h"
#include "checks/db/with_clause.h"

#include <string.h>

enum { MAX_NAME_LENGTH = 1024 };

static const char *string_of(const char *url)
{
    return strchr(url, ':') + 1;
}

static bool check_url(const char *url, GError **error)
{
    return odbc_check_string(string_of(url), error);
}

static char *server_address(const char *url)
{
    return odbc_server_address(string_of(url));
}

static bool connect_session(OdbcSession *session, G_GNUC_UNUSED void *input, GError **error)
{
    return odbc_connect(session, error);
}

static bool open_session(Db *db, GError **error)
{
    const OdbcQuirks *quirks = NULL;
    g_autofree char *text = odbc_complete_string(string_of(db->spec->url), db->spec, &quirks, error);
    if (!text)
        return false;
    db->session = odbc_session_new(text, quirks, (SQLULEN)MAX(db->spec->connect_timeout / G_TIME_SPAN_SECOND, 1));
    if (!odbc_call_to_connect(db, (OdbcWork){.run = connect_session}, error))
        return false;
    db->buffers_rows = quirks->buffers_rows;
    if (db->buffers_rows)
        db->caveat = "this ODBC driver holds each whole result in memory, so a table that cannot be read in key slices "
                     "takes about its own size; a mysql:// URL streams";
    return odbc_choose_dialect(db, error);
}

static void close_session(Db *db)
{
    if (db->session)
        odbc_close(db);
}

/* A copy of a DbQuery that can outlive it, except for its sink's context. */
typedef struct {
    DbQuery query;
    Sql *sql;
    GPtrArray *types;
} QueryCopy;

static QueryCopy *copy_query(const DbQuery *query)
{
    QueryCopy *copy = g_new(QueryCopy, 1);
    *copy = (QueryCopy){.query = *query, .sql = sql_copy(query->sql), .types = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; query->types && i < query->width; i++) {
        DbType *type = g_memdup2(query->types[i], sizeof *type);
        type->name = NULL; /* reading needs neither of these */
        type->members = NULL;
        g_ptr_array_add(copy->types, type);
    }
    copy->query.sql = copy->sql;
    copy->query.types = query->types ? (const DbType *const *)copy->types->pdata : NULL;
    return copy;
}

static void free_query_copy(void *input)
{
    QueryCopy *copy = input;
    sql_free(copy->sql);
    g_ptr_array_unref(copy->types);
    g_free(copy);
}

static bool read_query(OdbcSession *session, void *input, GError **error)
{
    const QueryCopy *copy = input;
    g_autoptr(OdbcStatement) statement = odbc_execute(session, copy->sql->text, copy->sql->parameters, error);
    if (!statement)
        return false;
    if (copy->query.width == 0)
        return true;
    return odbc_read_rows(statement, &copy->query, error);
}

static bool run_query(Db *db, const DbQuery *query, GError **error)
{
    const OdbcWork work = {.run = read_query, .input = copy_query(query), .free_input = free_query_copy};
    return odbc_call_to_read(db, query->sql, work, error);
}

static DbColumn *describe_column(const OdbcStatement *statement, SQLUSMALLINT number, GError **error)
{
    const OdbcSession *session = statement->session;
    SQLWCHAR name[MAX_NAME_LENGTH + 1] = {0};
    SQLWCHAR type_name[MAX_NAME_LENGTH + 1] = {0};
    SQLSMALLINT length = 0;
    SQLSMALLINT sql_type = 0;
    SQLULEN size = 0;
    SQLSMALLINT places = 0;
    SQLSMALLINT nullable = 0;
    SQLRETURN code = ODBC_CALL(session, SQLDescribeCol, statement->handle, number, (void *)name, MAX_NAME_LENGTH,
                               &length, &sql_type, &size, &places, &nullable);
    if (SQL_SUCCEEDED(code))
        code = ODBC_CALL(session, SQLColAttribute, statement->handle, number, SQL_DESC_TYPE_NAME, type_name,
                         MAX_NAME_LENGTH, &length, NULL);
    if (!odbc_statement_check(statement, code, error))
        return NULL;
    g_autofree char *decoded_name = odbc_decode(session, name);
    g_autofree char *decoded_type = odbc_decode(session, type_name);
    /* With no row to look at, drivers guess the bounds of an expression, so they are ignored. */
    bool is_decimal = sql_type == SQL_NUMERIC || sql_type == SQL_DECIMAL;
    const OdbcColumn described = {.name = decoded_name,
                                  .type_name = decoded_type,
                                  .sql_type = sql_type,
                                  .places = is_decimal ? UNBOUNDED : places};
    return odbc_column_new(session, &described);
}

/* The query's context is the caller's array of columns. */
static bool read_description(OdbcSession *session, void *input, GError **error)
{
    const QueryCopy *copy = input;
    g_autoptr(OdbcStatement) statement = odbc_execute(session, copy->sql->text, NULL, error);
    SQLSMALLINT count = 0;
    if (!statement)
        return false;
    if (!odbc_statement_check(statement, SQLNumResultCols(statement->handle, &count), error))
        return false;
    for (int number = 1; number <= count; number++) {
        g_autoptr(DbColumn) column = describe_column(statement, (SQLUSMALLINT)number, error);
        if (!column)
            return false;
        if (!odbc_enter_caller(session, error))
            return false;
        g_ptr_array_add(copy->query.context, g_steal_pointer(&column));
        odbc_leave_caller(session);
    }
    return true;
}

static bool describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(Sql) empty = sql_new_literal(db->dialect);
    const char *body = db->dialect->with_comes_first ? with_clause_end(select) : select;
    g_string_printf(empty->text, "%.*sSELECT * FROM (%s\n) q WHERE 1 = 0", (int)(body - select), select, body);
    const OdbcWork work = {.run = read_description,
                           .input = copy_query(&(DbQuery){.sql = empty, .context = columns}),
                           .free_input = free_query_copy};
    return odbc_call_to_read(db, NULL, work, error);
}

const Driver driver_odbc = {
    .schemes = (const char *const[]){"odbc", NULL},
    .check_url = check_url,
    .server_address = server_address,
    .open = open_session,
    .query = run_query,
    .describe_query = describe_query,
    .identify = odbc_identify,
    .close = close_session,
};
