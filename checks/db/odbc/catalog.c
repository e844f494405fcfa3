#include "checks/db/odbc/catalog.h"

#include "checks/db/generic.h"
#include "checks/db/mysql/generic_dialect.h"
#include "checks/db/odbc/encoding.h"
#include "checks/db/odbc/psqlodbc.h"
#include "checks/db/odbc/rows.h"
#include "checks/db/odbc/types.h"
#include "checks/db/oracle/catalog.h"
#include "checks/db/sqlserver/catalog.h"
#include "common/names.h"

#include <string.h>

static const size_t widths[] = {TABLES_WIDTH,  COLUMNS_WIDTH,      KEY_WIDTH,
                                INDEXES_WIDTH, FOREIGN_KEYS_WIDTH, ROUTINES_WIDTH};

/* ODBC has no call for the session's schema. */
static const char *schema_query(OdbcEngine engine)
{
    if (engine == ENGINE_ORACLE || engine == ENGINE_DAMENG)
        return "SELECT " ORACLE_OWN_SCHEMA " FROM DUAL";
    if (engine == ENGINE_SQL_SERVER)
        return "SELECT SCHEMA_NAME()";
    return engine == ENGINE_HIVE || engine == ENGINE_SPARK ? "SELECT current_database()" : "SELECT CURRENT_SCHEMA";
}

static bool find_own_schema(Db *db, GError **error)
{
    OdbcSession *session = db->session;
    if (session->own_schema || !session->has_schemas)
        return true;
    GError *failure = NULL;
    g_autoptr(GPtrArray) rows = db_fetch_text(db, schema_query(session->engine), 1, &failure);
    if (!generic_ignore_refusal(db, failure, error))
        return false;
    session->own_schema = rows && rows->len == 1 && db_cell(rows, 0, 0) ? g_strdup(db_cell(rows, 0, 0))
                                                                        : odbc_fetch_info(db, SQL_USER_NAME, error);
    return session->own_schema != NULL;
}

static bool goes_by_catalog(const OdbcSession *session)
{
    return !session->has_schemas && session->engine != ENGINE_SQLITE;
}

char *odbc_own_qualifier(Db *db, GError **error)
{
    const OdbcSession *session = db->session;
    if (goes_by_catalog(session))
        return odbc_fetch_info(db, SQL_DATABASE_NAME, error);
    return find_own_schema(db, error) ? g_strdup(session->has_schemas ? session->own_schema : "") : NULL;
}

typedef struct {
    CatalogFunction function;
    char *names[3];  /* catalog, schema and table; NULL for any */
    bool any_case;   /* the engine takes a name in any case */
    GPtrArray *rows; /* the caller's */
} CatalogRequest;

static void free_request(void *input)
{
    CatalogRequest *request = input;
    for (size_t i = 0; i < G_N_ELEMENTS(request->names); i++)
        g_free(request->names[i]);
    g_free(request);
}

static bool is_name_asked_for(const CatalogRequest *request, guint part, const char *name)
{
    const char *asked = request->names[part];
    return !asked || !name ||
           (request->any_case && part == SCHEMA ? name_equal_any_case(asked, name) : g_str_equal(asked, name));
}

/* Some functions take names as patterns, in which _ is any character, so other matches are dropped. */
static bool keep_row(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    const CatalogRequest *request = context;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < widths[request->function]; i++)
        g_ptr_array_add(cells, row[i].kind == VALUE_NULL ? NULL : g_strndup(row[i].data, row[i].length));
    const guint first = request->function == CATALOG_FOREIGN_KEYS ? CHILD_CATALOG : CATALOG;
    for (guint i = 0; i < G_N_ELEMENTS(request->names); i++)
        if (!is_name_asked_for(request, i, cells->pdata[first + i]))
            return true;
    g_ptr_array_add(request->rows, g_steal_pointer(&cells));
    return true;
}

static SQLRETURN call_catalog(const OdbcStatement *statement, CatalogFunction function, void *const names[3])
{
    const OdbcSession *session = statement->session;
    SQLHSTMT handle = statement->handle;
#define NAMES names[CATALOG], SQL_NTS, names[SCHEMA], SQL_NTS, names[TABLE], SQL_NTS
    switch (function) {
    case CATALOG_TABLES:
        return ODBC_CALL(session, SQLTables, handle, NAMES, NULL, 0);
    case CATALOG_COLUMNS:
        return ODBC_CALL(session, SQLColumns, handle, NAMES, NULL, 0);
    case CATALOG_PRIMARY_KEY:
        return ODBC_CALL(session, SQLPrimaryKeys, handle, NAMES);
    case CATALOG_FOREIGN_KEYS:
        return ODBC_CALL(session, SQLForeignKeys, handle, NULL, 0, NULL, 0, NULL, 0, NAMES);
    case CATALOG_ROUTINES:
        return ODBC_CALL(session, SQLProcedures, handle, NAMES);
    default:
        return ODBC_CALL(session, SQLStatistics, handle, NAMES, SQL_INDEX_ALL, SQL_QUICK);
    }
#undef NAMES
}

static bool run_request(OdbcSession *session, void *input, GError **error)
{
    CatalogRequest *request = input;
    g_autoptr(OdbcStatement) statement = odbc_statement_new(session, error);
    if (!statement)
        return false;
    void *names[G_N_ELEMENTS(request->names)] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!request->names[i])
            continue;
        GString *encoded = odbc_encode(session, request->names[i], strlen(request->names[i]), error);
        if (!encoded)
            return false;
        names[i] = g_string_free(encoded, FALSE);
        g_ptr_array_add(statement->buffers, names[i]);
    }
    DbQuery query = {.width = widths[request->function], .sink = keep_row, .context = request};
    if (!odbc_begin_wait(statement, error))
        return false;
    const SQLRETURN code = call_catalog(statement, request->function, names);
    if (!odbc_end_wait(statement, code, error))
        return false;
    return odbc_read_rows(statement, &query, error);
}

static bool call_for_request(Db *db, void *request, GError **error)
{
    const OdbcWork work = {.run = run_request, .input = request, .free_input = free_request};
    return odbc_call_to_read(db, NULL, work, error);
}

GPtrArray *odbc_fetch_catalog(Db *db, CatalogFunction function, const char *schema, const char *table, GError **error)
{
    const OdbcSession *session = db->session;
    if (!schema && !find_own_schema(db, error))
        return NULL;
    g_autofree char *catalog = NULL;
    if (goes_by_catalog(session)) {
        catalog = schema ? g_strdup(schema) : odbc_fetch_info(db, SQL_DATABASE_NAME, error);
        if (!catalog)
            return NULL;
    }
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    CatalogRequest *request = g_new(CatalogRequest, 1);
    *request = (CatalogRequest){.function = function,
                                .names = {[TABLE] = g_strdup(table)},
                                .any_case = session->name_case == SQL_IC_MIXED,
                                .rows = rows};
    if (session->has_schemas)
        request->names[SCHEMA] = g_strdup(schema ? schema : session->own_schema);
    else if (catalog && *catalog)
        request->names[CATALOG] = g_steal_pointer(&catalog);
    return db_watched(db, call_for_request, request, error) ? g_steal_pointer(&rows) : NULL;
}

/* Takes a schema's name as it is written, and failing that as the engine would store it without quotes. */
static GPtrArray *fetch_tables(Db *db, const char *schema, const char *table, GError **error)
{
    const OdbcSession *session = db->session;
    g_autoptr(GPtrArray) rows = odbc_fetch_catalog(db, CATALOG_TABLES, schema, table, error);
    const bool folds =
        session->has_schemas && (session->name_case == SQL_IC_UPPER || session->name_case == SQL_IC_LOWER);
    if (!rows || rows->len > 0 || !schema || !folds)
        return g_steal_pointer(&rows);
    g_autofree char *folded =
        session->name_case == SQL_IC_UPPER ? g_utf8_strup(schema, -1) : g_utf8_strdown(schema, -1);
    return odbc_fetch_catalog(db, CATALOG_TABLES, folded, table, error);
}

/* Statements quote the schema, so it must be spelled as the engine has it. */
static bool respell_schema(Db *db, DbTable *table, GError **error)
{
    const OdbcSession *session = db->session;
    if (!table->schema || !session->has_schemas)
        return true;
    g_autoptr(GPtrArray) rows = fetch_tables(db, table->schema, table->name, error);
    if (rows && rows->len > 0 && db_cell(rows, 0, SCHEMA)) {
        g_free(table->schema);
        table->schema = g_strdup(db_cell(rows, 0, SCHEMA));
    }
    return rows != NULL;
}

bool odbc_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error)
{
    g_autoptr(GPtrArray) rows = fetch_tables(db, schema, NULL, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        const char *type = db_cell(rows, i, TABLE_TYPE) ? db_cell(rows, i, TABLE_TYPE) : "TABLE";
        bool is_table = strstr(type, "TABLE") && !g_str_equal(type, "SYSTEM TABLE");
        if (db_cell(rows, i, TABLE) && (is_table || (views && (strstr(type, "VIEW") || g_str_equal(type, "SYNONYM")))))
            g_ptr_array_add(names, g_strdup(db_cell(rows, i, TABLE)));
    }
    return rows != NULL;
}

static bool read_columns(Db *db, DbTable *table, GError **error)
{
    g_autoptr(GPtrArray) rows = odbc_fetch_catalog(db, CATALOG_COLUMNS, table->schema, table->name, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        OdbcColumn described = {.name = db_cell(rows, i, COLUMN_NAME),
                                .type_name = db_cell(rows, i, TYPE_NAME),
                                .sql_type = db_cell_number(rows, i, SQL_TYPE, 0),
                                .size = db_cell_number(rows, i, SIZE, 0),
                                .places = db_cell_number(rows, i, PLACES, UNBOUNDED)};
        DbColumn *column = odbc_column_new(db->session, &described);
        const char *given = db_cell(rows, i, DEFAULT);
        column->nullable = db_cell_number(rows, i, NULLABLE, SQL_NULLABLE) != SQL_NO_NULLS;
        column->default_sql = given && *given && g_ascii_strcasecmp(given, "NULL") != 0 ? g_strdup(given) : NULL;
        g_ptr_array_add(table->columns, column);
    }
    return rows != NULL;
}

/* A driver may not support this function, so a refusal is ignored. */
static bool read_primary_key(Db *db, DbTable *table, GError **error)
{
    GError *failure = NULL;
    g_autoptr(GPtrArray) rows = odbc_fetch_catalog(db, CATALOG_PRIMARY_KEY, table->schema, table->name, &failure);
    for (int64_t place = 0; rows && place <= rows->len; place++)
        for (guint i = 0; i < rows->len; i++)
            if (db_cell_number(rows, i, KEY_PLACE, 0) == place && db_cell(rows, i, KEY_COLUMN))
                db_table_index_column(table, "PRIMARY", true, true, db_cell(rows, i, KEY_COLUMN));
    return generic_ignore_refusal(db, failure, error);
}

static bool same_columns(const DbIndex *a, const DbIndex *b)
{
    bool same = a->columns->len == b->columns->len;
    for (guint i = 0; same && i < a->columns->len; i++)
        same = g_str_equal(a->columns->pdata[i], b->columns->pdata[i]);
    return same;
}

/* Leaves out indexes on expressions, partial indexes, and the primary key's own index. */
static bool read_indexes(Db *db, DbTable *table, GError **error)
{
    GError *failure = NULL;
    g_autoptr(GPtrArray) rows = odbc_fetch_catalog(db, CATALOG_INDEXES, table->schema, table->name, &failure);
    g_autoptr(GHashTable) partial = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; rows && i < rows->len; i++) {
        const char *name = db_cell(rows, i, INDEX_NAME);
        const char *column = db_cell(rows, i, INDEX_COLUMN);
        const char *filter = db_cell(rows, i, INDEX_FILTER);
        if (name && (!column || !db_table_column(table, column) || (filter && *filter)))
            g_hash_table_add(partial, (void *)name);
        else if (name && !g_str_equal(name, "PRIMARY"))
            db_table_index_column(table, name, false, db_cell_number(rows, i, NON_UNIQUE, 1) == 0, column);
    }
    for (guint i = table->indexes->len; i-- > 0;) {
        const DbIndex *index = table->indexes->pdata[i];
        const DbIndex *first = table->indexes->pdata[0];
        if (!index->primary &&
            (g_hash_table_contains(partial, index->name) || (first->primary && same_columns(first, index))))
            g_ptr_array_remove_index(table->indexes, i);
    }
    return generic_ignore_refusal(db, failure, error);
}

bool odbc_describe_table(Db *db, DbTable *table, GError **error)
{
    const OdbcSession *session = db->session;
    if (!respell_schema(db, table, error))
        return false;
    if (!read_columns(db, table, error))
        return false;
    if (!read_primary_key(db, table, error))
        return false;
    if (!read_indexes(db, table, error))
        return false;
    if (!generic_find_hidden_columns(db, table, error))
        return false;
    switch (session->engine) {
    case ENGINE_MYSQL:
        return mysql_resolve_instants(db, table->columns, error);
    case ENGINE_ORACLE:
        return oracle_complete_table(db, table, error);
    case ENGINE_DAMENG:
        return dameng_complete_table(db, table, error);
    case ENGINE_SQL_SERVER:
        return sql_server_complete_table(db, table, error);
    default:
        return true;
    }
}
