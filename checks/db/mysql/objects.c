/*
 * information_schema silently leaves out what the account may not see. So each list is held against the account's
 * grants, and is marked as hidden unless they prove it whole.
 */
#include "checks/db/mysql/objects.h"

#include "checks/db/generic.h"
#include "checks/db/mysql/grants.h"
#include "checks/db/mysql/object_faults.h"
#include "checks/db/mysql/sequences.h"

typedef struct {
    Db *db;
    ObjectCatalog *catalog;
    GPtrArray *grants;
    bool lists_checks;      /* from MySQL 8.0.16 and MariaDB 10.2.22 */
    bool lists_expressions; /* of indexes, from MySQL 8.0.13 */
    bool checks_foreign_keys;
    const char *schema; /* that is being read */
    char *literal;      /* the same, as a string of SQL */
} SchemaReading;

#define PRIVILEGES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FIELDS(...) ((const DbObjectField[]){OBJECT_SCHEMA, __VA_ARGS__, OBJECT_END})

/* Each $ of `pattern` is the schema. */
static bool load(const SchemaReading *reading, ObjectKind kind, const char *pattern, const DbObjectField *fields,
                 GError **error)
{
    g_autofree char *select = sql_fill(pattern, reading->literal);
    return object_catalog_load(reading->db, reading->catalog, kind, select, fields, error);
}

static bool is_mariadb(const SchemaReading *reading)
{
    return reading->catalog->syntax == SYNTAX_MARIADB;
}

static void append_key_part(DbObject *key, const char *part)
{
    const char *before = key->text[OBJECT_DEFINITION];
    g_autofree char *parts =
        before != NULL ? g_strdup_printf("%.*s, %s)", (int)strlen(before) - 1, before, part) : sql_fill("($)", part);
    db_object_set(key, OBJECT_DEFINITION, parts);
}

/* MySQL gives the expression of a check or an index with a backslash before each quote and backslash. */
static char *unescaped(const char *expression)
{
    const char *quote = strchr(expression, '\'');
    const bool is_escaped = quote != NULL && quote > expression && quote[-1] == '\\';
    GString *plain = g_string_new(NULL);
    for (const char *at = expression; *at != '\0'; at++) {
        at += is_escaped && *at == '\\' && (at[1] == '\'' || at[1] == '\\');
        g_string_append_c(plain, *at);
    }
    return g_string_free(plain, FALSE);
}

enum { KEY_TABLE, KEY_NAME, KEY_COLUMN, KEY_PREFIX, KEY_EXPRESSION, KEY_CELLS };

/* A key's definition has only those of its parts that are not whole columns. */
static void add_key_part(const SchemaReading *reading, const GPtrArray *rows, guint row)
{
    const char *name = db_cell(rows, row, KEY_NAME);
    const char *column = db_cell(rows, row, KEY_COLUMN);
    DbObject *key =
        object_catalog_add(reading->catalog, g_str_equal(name, "PRIMARY") ? OBJECT_PRIMARY_KEY : OBJECT_UNIQUE,
                           reading->schema, db_cell(rows, row, KEY_TABLE), name);
    g_autofree char *part = NULL;
    if (column == NULL) {
        part = unescaped(db_cell(rows, row, KEY_EXPRESSION) != NULL ? db_cell(rows, row, KEY_EXPRESSION) : "");
    } else if (db_cell(rows, row, KEY_PREFIX) != NULL) {
        g_autofree char *quoted = sql_name(reading->db->dialect, column);
        part = g_strdup_printf("%s(%s)", quoted, db_cell(rows, row, KEY_PREFIX));
    }
    if (column != NULL)
        g_ptr_array_add(key->columns, g_strdup(column));
    if (part != NULL)
        append_key_part(key, part);
}

static bool read_keys(const SchemaReading *reading, GError **error)
{
    g_autofree char *select =
        g_strdup_printf("SELECT TABLE_NAME, INDEX_NAME, COLUMN_NAME, SUB_PART, %s FROM information_schema.STATISTICS "
                        "WHERE TABLE_SCHEMA = %s AND NON_UNIQUE = 0 ORDER BY INDEX_NAME, SEQ_IN_INDEX",
                        reading->lists_expressions ? "EXPRESSION" : "NULL", reading->literal);
    g_autoptr(GPtrArray) rows = db_fetch_text(reading->db, select, KEY_CELLS, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        add_key_part(reading, rows, i);
    return rows != NULL;
}

static bool read_foreign_keys(const SchemaReading *reading, GError **error)
{
    if (!load(
            reading, OBJECT_FOREIGN_KEY,
            "SELECT $, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, "
            "REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE TABLE_SCHEMA = $ AND "
            "REFERENCED_TABLE_NAME IS NOT NULL ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION",
            FIELDS(OBJECT_TABLE, OBJECT_NAME, OBJECT_COLUMN, OBJECT_PARENT_SCHEMA, OBJECT_PARENT, OBJECT_PARENT_COLUMN),
            error))
        return false;
    return load(reading, OBJECT_FOREIGN_KEY,
                "SELECT $, TABLE_NAME, CONSTRAINT_NAME, UPDATE_RULE, DELETE_RULE "
                "FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = $",
                FIELDS(OBJECT_TABLE, OBJECT_NAME, OBJECT_ON_UPDATE, OBJECT_ON_DELETE), error);
}

/* A MySQL that does not list checks has none: it parsed and dropped them. */
static bool read_checks(const SchemaReading *reading, GError **error)
{
    if (is_mariadb(reading))
        /* A column's check has the column's name, which one of the table may have too. */
        return load(reading, OBJECT_CHECK,
                    "SELECT $, TABLE_NAME, CONCAT(CONSTRAINT_NAME, ' ', CHECK_CLAUSE), CONSTRAINT_NAME, CHECK_CLAUSE, "
                    "IF(@@global.check_constraint_checks, 0, 2) FROM information_schema.CHECK_CONSTRAINTS "
                    "WHERE CONSTRAINT_SCHEMA = $ ORDER BY CONSTRAINT_NAME",
                    FIELDS(OBJECT_TABLE, OBJECT_ID, OBJECT_NAME, OBJECT_DEFINITION, OBJECT_STATE), error);
    if (!reading->lists_checks)
        return true;
    return load(reading, OBJECT_CHECK,
                "SELECT $, t.TABLE_NAME, t.CONSTRAINT_NAME, c.CHECK_CLAUSE, IF(t.ENFORCED = 'YES', 0, 2) "
                "FROM information_schema.TABLE_CONSTRAINTS t JOIN information_schema.CHECK_CONSTRAINTS c ON "
                "c.CONSTRAINT_SCHEMA = t.CONSTRAINT_SCHEMA AND c.CONSTRAINT_NAME = t.CONSTRAINT_NAME "
                "WHERE t.TABLE_SCHEMA = $ AND t.CONSTRAINT_TYPE = 'CHECK' ORDER BY 3",
                FIELDS(OBJECT_TABLE, OBJECT_NAME, OBJECT_DEFINITION, OBJECT_STATE), error);
}

#define DEFINER_IN_USE "IF(SECURITY_TYPE = 'DEFINER', DEFINER, NULL)"

static bool read_views(const SchemaReading *reading, GError **error)
{
    return load(reading, OBJECT_VIEW,
                "SELECT $, TABLE_NAME, VIEW_DEFINITION, CONCAT('SQL SECURITY ', SECURITY_TYPE, "
                "IF(CHECK_OPTION = 'NONE', '', CONCAT(' WITH ', CHECK_OPTION, ' CHECK OPTION'))), " DEFINER_IN_USE
                " FROM information_schema.VIEWS WHERE TABLE_SCHEMA = $ ORDER BY 2",
                FIELDS(OBJECT_NAME, OBJECT_DEFINITION, OBJECT_OPTIONS, OBJECT_DEFINER), error);
}

static bool read_triggers(const SchemaReading *reading, GError **error)
{
    return load(reading, OBJECT_TRIGGER,
                "SELECT $, EVENT_OBJECT_TABLE, TRIGGER_NAME, ACTION_STATEMENT, "
                "CONCAT(ACTION_TIMING, ' ', EVENT_MANIPULATION), DEFINER FROM information_schema.TRIGGERS "
                "WHERE EVENT_OBJECT_SCHEMA = $ ORDER BY 3",
                FIELDS(OBJECT_TABLE, OBJECT_NAME, OBJECT_DEFINITION, OBJECT_OPTIONS, OBJECT_DEFINER), error);
}

/* A function and a procedure may share a name. An integer's display width goes by the server's version. */
static bool read_routines(const SchemaReading *reading, GError **error)
{
    if (!load(reading, OBJECT_ROUTINE,
              "SELECT $, CONCAT(ROUTINE_TYPE, ' ', ROUTINE_NAME), ROUTINE_NAME, ROUTINE_DEFINITION, "
              "CONCAT(ROUTINE_TYPE, ', SQL SECURITY ', SECURITY_TYPE), " DEFINER_IN_USE
              " FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = $ ORDER BY 3, 2",
              FIELDS(OBJECT_ID, OBJECT_NAME, OBJECT_DEFINITION, OBJECT_OPTIONS, OBJECT_DEFINER), error))
        return false;
    return load(reading, OBJECT_ROUTINE,
                "SELECT $, CONCAT(ROUTINE_TYPE, ' ', SPECIFIC_NAME), SPECIFIC_NAME, "
                "CONCAT_WS(' ', IFNULL(PARAMETER_MODE, 'RETURNS'), PARAMETER_NAME, IF(DATA_TYPE LIKE '%int' OR "
                "DATA_TYPE = 'year', CONCAT(DATA_TYPE, IF(DTD_IDENTIFIER LIKE '%unsigned%', ' unsigned', '')), "
                "DTD_IDENTIFIER)) FROM information_schema.PARAMETERS WHERE SPECIFIC_SCHEMA = $ "
                "ORDER BY ORDINAL_POSITION",
                FIELDS(OBJECT_ID, OBJECT_NAME, OBJECT_OPTIONS), error);
}

/* `privilege` is the one to grant, on `scope` or else on the schema. */
static char *denial(const SchemaReading *reading, const char *privilege, const char *scope)
{
    g_autofree char *name = sql_name(reading->db->dialect, reading->schema);
    g_autofree char *tables = g_strconcat(name, ".*", NULL);
    return g_strdup_printf("the account cannot see all of this without GRANT %s ON %s", privilege,
                           scope != NULL ? scope : tables);
}

static char *denial_unless(const SchemaReading *reading, const char *const *privileges, const char *table)
{
    return mysql_grants_allow(reading->grants, privileges, reading->schema, table)
               ? NULL
               : denial(reading, privileges[0], NULL);
}

static void mark_hidden_in_table(const SchemaReading *reading, DbObjectOwner *table)
{
    g_autofree char *unreadable = denial_unless(reading, PRIVILEGES("SELECT"), table->name);
    for (ObjectKind kind = OBJECT_SEQUENCE; kind <= OBJECT_CHECK; kind++)
        table->hidden[kind] = g_strdup(unreadable);
    table->hidden[OBJECT_TRIGGER] = denial_unless(reading, PRIVILEGES("TRIGGER"), table->name);
}

/*
 * MariaDB shows no check for a grant on a table alone. For some of its lists SELECT on the schema is too little, so
 * that counts only if it has shown a check.
 */
static void mark_hidden_checks(const SchemaReading *reading)
{
    bool shows_any = false;
    for (guint i = 0; i < reading->catalog->objects->len; i++) {
        const DbObject *object = reading->catalog->objects->pdata[i];
        shows_any =
            shows_any || (object->kind == OBJECT_CHECK && g_str_equal(object->text[OBJECT_SCHEMA], reading->schema));
    }
    if (shows_any && mysql_grants_allow(reading->grants, PRIVILEGES("SELECT"), reading->schema, NULL))
        return;
    g_autofree char *reason = denial_unless(reading, PRIVILEGES("REFERENCES", "INSERT", "UPDATE", "DELETE"), NULL);
    object_catalog_hide(reading->catalog, OBJECT_CHECK, reason);
}

static bool has_proc_table(const SchemaReading *reading)
{
    return is_mariadb(reading) || g_str_has_prefix(reading->catalog->version, "5.");
}

static char *denial_of_routines(const SchemaReading *reading)
{
    return has_proc_table(reading) ? denial(reading, "SELECT", "mysql.proc") : denial(reading, "SHOW_ROUTINE", "*.*");
}

static void mark_hidden_in_schema(const SchemaReading *reading)
{
    g_autofree char *unlisted = denial_unless(reading, PRIVILEGES("SELECT"), NULL);
    object_catalog_hide(reading->catalog, OBJECT_VIEW, unlisted);
    if (is_mariadb(reading)) {
        object_catalog_hide(reading->catalog, OBJECT_SEQUENCE, unlisted);
        mark_hidden_checks(reading);
    }
    const bool reads_all = has_proc_table(reading)
                               ? mysql_grants_allow(reading->grants, PRIVILEGES("SELECT"), "mysql", "proc")
                               : mysql_grants_allow(reading->grants, PRIVILEGES("SELECT", "SHOW_ROUTINE"), NULL, NULL);
    g_autofree char *no_bodies = denial_of_routines(reading);
    if (!reads_all && !mysql_grants_allow(reading->grants, PRIVILEGES("EXECUTE", "ALTER ROUTINE", "CREATE ROUTINE"),
                                          reading->schema, NULL))
        object_catalog_hide(reading->catalog, OBJECT_ROUTINE, no_bodies);
}

static void mark_hidden_details(const SchemaReading *reading)
{
    for (guint i = 0; i < reading->catalog->objects->len; i++) {
        DbObject *object = reading->catalog->objects->pdata[i];
        if (!g_str_equal(object->text[OBJECT_SCHEMA], reading->schema) || object->text[OBJECT_DEFINITION] != NULL)
            continue;
        if (object->kind == OBJECT_FOREIGN_KEY && object->text[OBJECT_ON_DELETE] == NULL)
            object->hidden = denial(reading, "REFERENCES", NULL);
        else if (object->kind == OBJECT_VIEW || object->kind == OBJECT_TRIGGER)
            object->hidden = denial(reading, object->kind == OBJECT_VIEW ? "SHOW VIEW" : "TRIGGER", NULL);
        else if (object->kind == OBJECT_ROUTINE)
            object->hidden = denial_of_routines(reading);
    }
}

static bool read_tables(const SchemaReading *reading, GError **error)
{
    g_autofree char *select =
        sql_fill("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = $", reading->literal);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!db_fetch_column(reading->db, select, names, error))
        return false;
    for (guint i = 0; i < names->len; i++)
        mark_hidden_in_table(reading, object_catalog_add_owner(reading->catalog, reading->schema, names->pdata[i]));
    return true;
}

static bool read_schema(SchemaReading reading, const char *schema, GError **error)
{
    static bool (*const steps[])(const SchemaReading *, GError **) = {
        read_tables, read_keys, read_foreign_keys, read_checks, read_views, read_triggers, read_routines};
    g_autofree char *literal = sql_string(reading.db->dialect, schema);
    reading.schema = schema;
    reading.literal = literal;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (!steps[i](&reading, error))
            return false;
    if (!mysql_list_sequences(reading.db, literal, reading.catalog, error))
        return false;
    if (!mysql_mark_invalid_views(reading.db, schema, reading.grants, reading.catalog, error))
        return false;
    mark_hidden_in_schema(&reading);
    mark_hidden_details(&reading);
    return true;
}

#define HAS_COLUMN(table, column)                                                                                      \
    "(SELECT COUNT(*) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = 'information_schema' AND "                  \
    "TABLE_NAME = '" table "' AND COLUMN_NAME = '" column "')"
#define LISTS_CHECKS HAS_COLUMN("CHECK_CONSTRAINTS", "CHECK_CLAUSE")
#define LISTS_EXPRESSIONS HAS_COLUMN("STATISTICS", "EXPRESSION")

static bool read_session(SchemaReading *reading, GError **error)
{
    g_autoptr(GPtrArray) rows =
        db_fetch_text(reading->db,
                      "SELECT VERSION(), DATABASE(), @@global.foreign_key_checks + 0, " LISTS_CHECKS
                      ", " LISTS_EXPRESSIONS ", SUBSTRING_INDEX(VERSION(), '.', 2)",
                      6, error);
    if (rows == NULL)
        return false;
    const char *version = db_cell(rows, 0, 0);
    reading->catalog->syntax = strstr(version, "MariaDB") != NULL ? SYNTAX_MARIADB : SYNTAX_MYSQL;
    reading->catalog->version = g_strdup(db_cell(rows, 0, 5));
    if (db_cell(rows, 0, 1) != NULL)
        g_ptr_array_add(reading->catalog->own_schemas, g_strdup(db_cell(rows, 0, 1)));
    reading->checks_foreign_keys = db_cell_number(rows, 0, 2, 0) != 0;
    reading->lists_checks = db_cell_number(rows, 0, 3, 0) != 0;
    reading->lists_expressions = db_cell_number(rows, 0, 4, 0) != 0;
    return true;
}

/* If the server refuses, there are none, and so no list is trusted. */
static GPtrArray *read_grants(Db *db, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    GError *failure = NULL;
    if (!db_fetch_column(db, "SHOW GRANTS", lines, &failure) && !generic_ignore_refusal(db, failure, error))
        return NULL;
    return mysql_grants_parse(lines);
}

static void finish_object(const SchemaReading *reading, DbObject *object)
{
    if (object->kind == OBJECT_FOREIGN_KEY && !reading->checks_foreign_keys)
        object->state = STATE_DISABLED;
    if (object->kind == OBJECT_CHECK && !is_mariadb(reading) && object->text[OBJECT_DEFINITION] != NULL) {
        g_autofree char *clause = unescaped(object->text[OBJECT_DEFINITION]);
        db_object_set(object, OBJECT_DEFINITION, clause);
    }
}

static bool read_objects(Db *db, const GPtrArray *tables, ObjectCatalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) grants = read_grants(db, error);
    SchemaReading reading = {.db = db, .catalog = catalog, .grants = grants};
    if (grants == NULL)
        return false;
    if (!read_session(&reading, error))
        return false;
    g_autoptr(GPtrArray) schemas =
        tables_schemas(tables, catalog->own_schemas->len > 0 ? catalog->own_schemas->pdata[0] : NULL);
    for (guint i = 0; i < schemas->len; i++)
        if (!read_schema(reading, schemas->pdata[i], error))
            return false;
    for (guint i = 0; i < catalog->objects->len; i++)
        finish_object(&reading, catalog->objects->pdata[i]);
    return mysql_mark_lost_definers(db, catalog, error);
}

const ObjectReader mysql_objects = {
    .read = read_objects,
    .read_sequence = mysql_read_sequence,
    .restart_sequence = mysql_restart_sequence,
};
