/*
 * A description is one statement: a union of the catalog's rows for the table, its columns and its indexes. Each part
 * has cells of its own, which are NULL in the others, because the catalog's columns differ in type and collation.
 *
 * Column grants hide the other columns from the catalog, but make `SELECT *` fail. So the union has a last part, with
 * no rows, that selects every column.
 */
#include "checks/db/mysql/description.h"

#include "checks/db/generic.h"
#include "checks/db/mysql/catalog.h"

typedef enum { PART_TABLE, PART_COLUMN, PART_INDEX, PART_PRIVILEGE } DescriptionPart;

enum {
    CELL_PART,
    TABLE_TYPE,
    TABLE_ROWS,
    SERVER_VERSION,
    COLUMN_POSITION,
    COLUMN_NAME,
    COLUMN_TYPE,
    COLUMN_CHARSET,
    COLUMN_NULLABLE,
    COLUMN_DEFAULT,
    COLUMN_EXTRA,
    INDEX_NAME,
    INDEX_POSITION,
    INDEX_NON_UNIQUE,
    INDEX_COLUMN,
    INDEX_PREFIX,
    CELLS,
};

static const struct {
    DescriptionPart part;
    const char *expression;
} cells[CELLS] = {
    [TABLE_TYPE] = {.part = PART_TABLE, .expression = "TABLE_TYPE"},
    [TABLE_ROWS] = {.part = PART_TABLE, .expression = "TABLE_ROWS"},
    [SERVER_VERSION] = {.part = PART_TABLE, .expression = "VERSION()"},
    [COLUMN_POSITION] = {.part = PART_COLUMN, .expression = "ORDINAL_POSITION"},
    [COLUMN_NAME] = {.part = PART_COLUMN, .expression = "COLUMN_NAME"},
    [COLUMN_TYPE] = {.part = PART_COLUMN, .expression = "COLUMN_TYPE"},
    [COLUMN_CHARSET] = {.part = PART_COLUMN, .expression = "CHARACTER_SET_NAME"},
    [COLUMN_NULLABLE] = {.part = PART_COLUMN, .expression = "IS_NULLABLE"},
    [COLUMN_DEFAULT] = {.part = PART_COLUMN, .expression = "COLUMN_DEFAULT"},
    [COLUMN_EXTRA] = {.part = PART_COLUMN, .expression = "COALESCE(EXTRA, '')"},
    [INDEX_NAME] = {.part = PART_INDEX, .expression = "INDEX_NAME"},
    [INDEX_POSITION] = {.part = PART_INDEX, .expression = "SEQ_IN_INDEX"},
    [INDEX_NON_UNIQUE] = {.part = PART_INDEX, .expression = "NON_UNIQUE"},
    [INDEX_COLUMN] = {.part = PART_INDEX, .expression = "COLUMN_NAME"},
    [INDEX_PREFIX] = {.part = PART_INDEX, .expression = "SUB_PART"},
};

/* `source` is for sql_fill(), with `text`. */
static void append_part(GString *select, DescriptionPart part, const char *source, const char *text)
{
    g_string_append_printf(select, "%sSELECT %d", select->len > 0 ? " UNION ALL " : "", (int)part);
    for (int cell = CELL_PART + 1; cell < CELLS; cell++)
        g_string_append_printf(select, ", %s AS c%d", cells[cell].part == part ? cells[cell].expression : "NULL", cell);
    g_autofree char *filled = sql_fill(source, text);
    g_string_append_printf(select, " FROM %s", filled);
}

/* With `name`, the table's own in SQL, it fails unless the account may read every column. */
static GPtrArray *fetch_rows(Db *db, const DbTable *table, const char *name, GError **error)
{
    g_autofree char *condition = mysql_catalog_condition(db, table);
    g_autoptr(GString) select = g_string_new(NULL);
    append_part(select, PART_TABLE, "information_schema.TABLES WHERE $", condition);
    append_part(select, PART_COLUMN, "information_schema.COLUMNS WHERE $", condition);
    append_part(select, PART_INDEX,
                "information_schema.STATISTICS WHERE $ AND INDEX_TYPE NOT IN ('FULLTEXT', 'SPATIAL')", condition);
    /* The LIMIT also keeps the server from merging the derived table, and so from dropping its unused columns. */
    if (name != NULL)
        append_part(select, PART_PRIVILEGE, "(SELECT * FROM $ LIMIT 0) every_column WHERE 1 = 0", name);
    g_string_append_printf(select, " ORDER BY 1, c%d, c%d, c%d", COLUMN_POSITION, INDEX_NAME, INDEX_POSITION);
    return db_fetch_text(db, select->str, CELLS, error);
}

static bool find_hidden_columns(Db *db, DbTable *table, const char *name, GError **error)
{
    g_autofree char *select = sql_fill("SELECT * FROM $ LIMIT 0", name);
    g_autoptr(GError) refusal = NULL;
    table->hides_columns = !db_execute(db, select, &refusal);
    if (refusal == NULL || db->access_denied)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

/*
 * Sets table->hides_columns too. A refusal that is not for a privilege, as of a table that has just been dropped, is
 * looked into with a statement for each question.
 */
static GPtrArray *fetch_description(Db *db, DbTable *table, const char *name, GError **error)
{
    GError *failure = NULL;
    g_autoptr(GPtrArray) rows = fetch_rows(db, table, name, &failure);
    table->hides_columns = rows == NULL && db->access_denied;
    if (rows != NULL)
        return g_steal_pointer(&rows);
    if (!generic_ignore_refusal(db, failure, error))
        return NULL;
    rows = fetch_rows(db, table, NULL, error);
    if (rows == NULL || rows->len == 0 || table->hides_columns)
        return g_steal_pointer(&rows);
    return find_hidden_columns(db, table, name, error) ? g_steal_pointer(&rows) : NULL;
}

/* They are borrowed. */
static GPtrArray *rows_of_part(const GPtrArray *rows, DescriptionPart part)
{
    GPtrArray *picked = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        if (db_cell_number(rows, i, CELL_PART, -1) == part)
            g_ptr_array_add(picked, rows->pdata[i]);
    return picked;
}

/* MariaDB gives a default as an expression; MySQL gives a constant bare. */
static char *default_expression(const DbColumn *column, const char *given, const char *extra, bool mariadb)
{
    if (given == NULL || column->generated || (mariadb && strcmp(given, "NULL") == 0))
        return NULL;
    if (mariadb || type_is_number(&column->type) || strstr(extra, "DEFAULT_GENERATED") != NULL ||
        (type_is_moment(&column->type) && g_str_has_prefix(given, "CURRENT_TIMESTAMP")))
        return g_strdup(given);
    GString *quoted = g_string_new(NULL);
    sql_append_standard_string(quoted, given, strlen(given));
    return g_string_free(quoted, FALSE);
}

static void read_columns(DbTable *table, const GPtrArray *description, bool mariadb)
{
    g_autoptr(GPtrArray) rows = rows_of_part(description, PART_COLUMN);
    for (guint i = 0; i < rows->len; i++) {
        DbColumn *column = mysql_catalog_column(db_cell(rows, i, COLUMN_NAME), db_cell(rows, i, COLUMN_TYPE),
                                                db_cell(rows, i, COLUMN_CHARSET));
        const char *extra = db_cell(rows, i, COLUMN_EXTRA);
        const char *charset = db_cell(rows, i, COLUMN_CHARSET);
        column->type.is_utf8 = charset != NULL && g_str_has_prefix(charset, "utf8");
        column->nullable = strcmp(db_cell(rows, i, COLUMN_NULLABLE), "YES") == 0;
        column->identity = strstr(extra, "auto_increment") != NULL;
        column->self_updating = strstr(extra, "on update") != NULL;
        column->generated = strstr(extra, " GENERATED") != NULL;
        column->default_sql = default_expression(column, db_cell(rows, i, COLUMN_DEFAULT), extra, mariadb);
        g_ptr_array_add(table->columns, column);
    }
}

static bool is_unique(const GPtrArray *rows, guint row)
{
    return db_cell_number(rows, row, INDEX_NON_UNIQUE, 1) == 0;
}

/* Indexes on expressions or prefixes are left out, except on a unique prefix, which makes its column unique. */
static void read_indexes(DbTable *table, const GPtrArray *description)
{
    g_autoptr(GPtrArray) rows = rows_of_part(description, PART_INDEX);
    g_autoptr(GHashTable) partial = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < rows->len; i++)
        if (db_cell(rows, i, INDEX_COLUMN) == NULL || (db_cell(rows, i, INDEX_PREFIX) != NULL && !is_unique(rows, i)))
            g_hash_table_add(partial, (gpointer)db_cell(rows, i, INDEX_NAME));
    for (guint i = 0; i < rows->len; i++) {
        const char *name = db_cell(rows, i, INDEX_NAME);
        if (!g_hash_table_contains(partial, name))
            db_table_index_column(table, name, strcmp(name, "PRIMARY") == 0, is_unique(rows, i),
                                  db_cell(rows, i, INDEX_COLUMN));
    }
}

/* MariaDB's JSON is a longtext with a constraint, which an account with only SELECT sees nowhere else. */
static bool find_json_columns(Db *db, DbTable *table, const char *name, GError **error)
{
    g_autoptr(GPtrArray) definition = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        DbColumn *column = table->columns->pdata[i];
        if (strcmp(column->type.name, "longtext") != 0)
            continue;
        g_autofree char *show = g_strconcat("SHOW CREATE TABLE ", name, NULL);
        if (definition == NULL)
            definition = db_fetch_text(db, show, 2, error);
        if (definition == NULL)
            return false;
        g_autofree char *quoted = sql_name(db->dialect, column->name);
        g_autofree char *constraint = sql_fill("CHECK (json_valid($))", quoted);
        if (strstr(db_cell(definition, 0, 1), constraint) != NULL && column->type.charset == NULL) {
            column->type.kind = TYPE_JSON;
            g_free(column->type.name);
            column->type.name = g_strdup("json");
        }
    }
    return true;
}

bool mysql_describe_table(Db *db, DbTable *table, GError **error)
{
    g_autofree char *name = sql_table(db->dialect, table->schema, table->name);
    g_autoptr(GPtrArray) description = fetch_description(db, table, name, error);
    if (description == NULL)
        return false;
    g_autoptr(GPtrArray) found = rows_of_part(description, PART_TABLE);
    if (found->len == 0)
        return true;
    const bool mariadb = strstr(db_cell(found, 0, SERVER_VERSION), "MariaDB") != NULL;
    table->is_view = strcmp(db_cell(found, 0, TABLE_TYPE), "VIEW") == 0;
    table->estimated_rows = db_cell_number(found, 0, TABLE_ROWS, UNBOUNDED);
    table->row_ceiling = table->estimated_rows; /* the storage engine's running count, which EXPLAIN starts from */
    read_columns(table, description, mariadb);
    read_indexes(table, description);
    if (!mariadb || table->is_view || table->hides_columns)
        return true;
    return find_json_columns(db, table, name, error);
}
