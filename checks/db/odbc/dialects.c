#include "checks/db/odbc/dialects.h"

#include "checks/db/drivers.h"
#include "checks/db/generic.h"
#include "checks/db/mysql/catalog.h"
#include "checks/db/mysql/dialect.h"
#include "checks/db/mysql/generic_dialect.h"
#include "checks/db/odbc/catalog.h"
#include "checks/db/odbc/objects.h"
#include "checks/db/odbc/session.h"
#include "checks/db/odbc/tagged.h"
#include "checks/db/oracle/dialect.h"
#include "checks/db/postgresql/catalog.h"
#include "checks/db/postgresql/dialect.h"
#include "checks/db/postgresql/generic_dialect.h"
#include "checks/db/sqlite/dialect.h"
#include "checks/db/sqlserver/dialect.h"

/* SQL Server takes 2,100. */
enum { MAX_PARAMETERS = 2000 };

static bool is_read_unchanged(const DbType *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_TEXT || type->kind == TYPE_BINARY;
}

/* The driver would drop an instant's offset, make infinity the year 9999, and read money as a float. */
static char *read_postgresql(const DbType *type, const char *expression)
{
    g_autofree char *value = dialect_generic_postgresql.read_expression(type, expression);
    return sql_fill(is_read_unchanged(type)    ? "$"
                    : type->kind == TYPE_OTHER ? "CASE WHEN CAST($ AS text) IS NOT NULL THEN concat($) END"
                                               : "CAST($ AS text)",
                    value);
}

typedef struct {
    const char *select;
    GPtrArray *columns;
} QueryDescription;

static bool describe_names(Db *db, void *context, GError **error)
{
    const QueryDescription *description = context;
    return db->driver->describe_query(db, description->select, description->columns, error);
}

/*
 * psqlODBC reports every type that ODBC lacks as text. So the server is asked for the types with pg_typeof(), over a
 * join ON false, which does not run the query.
 */
static bool describe_postgresql_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(GPtrArray) named = db_columns_new();
    if (!db_watched(db, describe_names, &(QueryDescription){.select = select, .columns = named}, error))
        return false;
    g_autoptr(GString) types = g_string_new(NULL);
    g_autoptr(GString) aliases = g_string_new(NULL);
    for (guint i = 0; i < named->len; i++) {
        g_string_append_printf(types, "%spg_typeof(c%u)::oid::text", i ? ", " : "", i);
        g_string_append_printf(aliases, "%sc%u", i ? ", " : "", i);
    }
    g_autofree char *type_query = g_strdup_printf("SELECT %s FROM (SELECT 1) one LEFT JOIN (%s\n) q (%s) ON false",
                                                  types->str, select, aliases->str);
    g_autoptr(GPtrArray) oids = db_fetch_text(db, type_query, named->len, error);
    for (guint i = 0; oids && i < named->len; i++) {
        const DbColumn *plain = named->pdata[i];
        DbColumn *column = postgresql_column(db, plain->name, (uint32_t)db_cell_number(oids, 0, i, 0), -1, error);
        if (!column)
            return false;
        g_ptr_array_add(columns, column);
    }
    return oids != NULL;
}

/* The driver reports all text in the session's character set. So the server is asked, over a join ON false. */
static bool describe_mysql_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    if (!db_watched(db, describe_names, &(QueryDescription){.select = select, .columns = columns}, error))
        return false;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *name = sql_name(db->dialect, ((const DbColumn *)columns->pdata[i])->name);
        g_string_append_printf(list, "%sCHARSET(q.%s)", i ? ", " : "", name);
    }
    g_autofree char *query = g_strdup_printf(
        "SELECT %s FROM (SELECT 1) one LEFT JOIN (SELECT * FROM (%s\n) q LIMIT 0) q ON false", list->str, select);
    g_autoptr(GPtrArray) charsets = db_fetch_text(db, query, columns->len, error);
    for (guint i = 0; charsets && i < columns->len; i++) {
        DbType *type = &((DbColumn *)columns->pdata[i])->type;
        if (type->kind == TYPE_TEXT)
            type->charset = mysql_legacy_charset(db_cell(charsets, 0, i));
    }
    return charsets != NULL;
}

/* The driver would make a zero date NULL, and refuse a time past 24 hours. */
static char *read_mysql(const DbType *type, const char *expression)
{
    g_autofree char *value = dialect_mysql.read_expression(type, expression);
    return sql_fill(type_is_moment(type) || type->kind == TYPE_TIME ? "CAST($ AS CHAR)" : "$", value);
}

static bool prepare_generic_oracle(Db *db, GError **error)
{
    static const char *const settings[] = {"ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,'",
                                           "ALTER SESSION SET TIME_ZONE = '+00:00'", "SET TIME ZONE '+00:00'", NULL};
    return generic_try_each(db, settings, error);
}

/* It is on Oracle, and on Dameng in its Oracle mode. */
static bool ask_if_empty_is_null(Db *db, GError **error)
{
    OdbcSession *session = db->session;
    g_autoptr(GPtrArray) rows = db_fetch_text(db, "SELECT 1 FROM DUAL WHERE '' IS NULL", 1, error);
    session->empty_is_null = rows && rows->len > 0;
    return rows != NULL;
}

static bool prepare_sqlite(Db *db, GError **error)
{
    return db_execute(db, "PRAGMA query_only = 1", error);
}

/* For statements that are shown; those that are run have parameters. */
static void append_literal(GString *out, const DbType *type, const Value *value)
{
    Value shown = *value;
    if (value->kind == VALUE_INSTANT)
        shown.kind = VALUE_TIMESTAMP;
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, &shown);
    if (sql_is_plain_number(type, value))
        g_string_append(out, text->str);
    else if (shown.kind == VALUE_DATE || shown.kind == VALUE_TIMESTAMP)
        g_string_append_printf(out, "{%s '%s'}", shown.kind == VALUE_DATE ? "d" : "ts", text->str);
    else if (value->kind == VALUE_BYTES)
        g_string_append_printf(out, "X'%s'", text->str);
    else
        sql_append_standard_string(out, text->str, text->len);
}

static const char *const engine_names[] = {[ENGINE_POSTGRESQL] = "postgresql",
                                           [ENGINE_MYSQL] = "mysql",
                                           [ENGINE_SQLITE] = "sqlite",
                                           [ENGINE_ORACLE] = "oracle",
                                           [ENGINE_DAMENG] = "dameng",
                                           [ENGINE_SQL_SERVER] = "sqlserver",
                                           [ENGINE_HIVE] = "hive",
                                           [ENGINE_SPARK] = "spark"};

static Dialect generic_dialect(const OdbcSession *session)
{
    Dialect dialect = {.name = "generic",
                       .engine = engine_names[session->engine],
                       .quote_open = session->quote,
                       .quote_close = (char)(session->quote == '[' ? ']' : session->quote),
                       .name_limit = {.length = session->longest_name, .in_bytes = true},
                       .binds_values = true,
                       .max_list_items = GENERIC_LIST_ITEMS,
                       .max_parameters = MAX_PARAMETERS,
                       .append_literal = append_literal};
    if (session->has_modulo)
        dialect.modulo = "{fn MOD($, #)}";
    return dialect;
}

/* Changes what either dialect needs for the engine's values to arrive through ODBC without loss. */
static void adapt_to_driver(Dialect *dialect, const OdbcSession *session, bool generic)
{
    if (!dialect->list_tables) {
        dialect->list_tables = odbc_list_tables;
        dialect->describe_table = odbc_describe_table;
        dialect->objects = &odbc_objects;
    }
    switch (session->engine) {
    case ENGINE_POSTGRESQL:
        dialect->prepare_session = generic ? dialect_generic_postgresql.prepare_session : dialect->prepare_session;
        dialect->name_limit = dialect_postgresql.name_limit;
        dialect->read_expression = read_postgresql;
        dialect->describe_query = generic ? NULL : describe_postgresql_query;
        /* Each read is a transaction of its own, so none can share a snapshot. */
        dialect->page_range = NULL;
        dialect->export_snapshot = NULL;
        dialect->import_snapshot = NULL;
        break;
    case ENGINE_MYSQL:
        dialect->prepare_session = generic ? dialect_generic_mysql.prepare_session : dialect->prepare_session;
        dialect->name_limit = dialect_mysql.name_limit;
        dialect->read_expression = read_mysql;
        dialect->describe_query = generic ? NULL : describe_mysql_query;
        dialect->has_zero_values = true;
        dialect->seek_row = dialect_mysql.seek_row;
        dialect->modulo = dialect_mysql.modulo;
        break;
    case ENGINE_SQLITE:
        dialect->prepare_session = prepare_sqlite;
        dialect->name_limit = dialect_sqlite.name_limit;
        dialect->read_expression = odbc_tagged_expression;
        dialect->modulo = dialect_sqlite.modulo;
        break;
    case ENGINE_ORACLE:
    case ENGINE_DAMENG:
        dialect->prepare_session = generic ? prepare_generic_oracle : dialect->prepare_session;
        dialect->read_expression = dialect_oracle.read_expression;
        /* Oracle's is 30 before 12.2, and in a database that is kept compatible with that. */
        if (session->longest_name != 0)
            dialect->name_limit.length = session->longest_name;
        if (session->engine == ENGINE_ORACLE && session->version < ORACLE_WITH_OFFSET)
            dialect->seek_row = NULL;
        break;
    case ENGINE_SQL_SERVER:
        if (session->version < SQL_SERVER_WITH_OFFSET)
            dialect->seek_row = NULL;
        break;
    default:
        break;
    }
}

/* Callers keep a dialect after its session closes, so each of the few distinct ones is kept for the whole process. */
static const Dialect *intern(const Dialect *dialect, OdbcEngine engine)
{
    static GMutex lock;
    static GHashTable *dialects;
    g_autofree char *key = g_strdup_printf("%s %d %d %d %d %u", dialect->name, engine, dialect->quote_open,
                                           !dialect->modulo, !dialect->seek_row, dialect->name_limit.length);
    g_mutex_lock(&lock);
    if (!dialects)
        dialects = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(dialects, key))
        g_hash_table_insert(dialects, g_strdup(key), g_memdup2(dialect, sizeof *dialect));
    const Dialect *kept = g_hash_table_lookup(dialects, key);
    g_mutex_unlock(&lock);
    return kept;
}

bool odbc_choose_dialect(Db *db, GError **error)
{
    const OdbcSession *session = db->session;
    const Dialect generic = generic_dialect(session);
    const Dialect *own = session->engine == ENGINE_POSTGRESQL   ? &dialect_postgresql
                         : session->engine == ENGINE_MYSQL      ? &dialect_mysql
                         : session->engine == ENGINE_SQLITE     ? &dialect_sqlite
                         : session->engine == ENGINE_ORACLE     ? &dialect_oracle
                         : session->engine == ENGINE_DAMENG     ? &dialect_dameng
                         : session->engine == ENGINE_SQL_SERVER ? &dialect_sql_server
                                                                : &generic;
    if (!driver_choose_dialect(db, own, own == &generic ? NULL : &generic, error))
        return false;
    Dialect adapted = *db->dialect;
    adapt_to_driver(&adapted, session, db->dialect == &generic);
    db->dialect = intern(&adapted, session->engine);
    if (session->engine != ENGINE_ORACLE && session->engine != ENGINE_DAMENG)
        return true;
    return ask_if_empty_is_null(db, error);
}
