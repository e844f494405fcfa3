#include "checks/db/odbc/objects.h"

#include "checks/db/odbc/catalog.h"
#include "checks/db/odbc/session.h"

typedef struct {
    Db *db;
    ObjectCatalog *catalog;
    const char *own; /* the schema or catalog of a name without one; empty if the engine has neither */
} CatalogReading;

typedef void (*CatalogRowReader)(const CatalogReading *reading, const char *schema, const GPtrArray *rows, guint row);

static void add_relation(const CatalogReading *reading, const char *schema, const GPtrArray *rows, guint row)
{
    const char *type = db_cell(rows, row, TABLE_TYPE);
    object_catalog_add_owner(reading->catalog, schema, db_cell(rows, row, TABLE));
    if (type != NULL && strstr(type, "VIEW") != NULL && strstr(type, "SYSTEM") == NULL)
        object_catalog_add(reading->catalog, OBJECT_VIEW, schema, NULL, db_cell(rows, row, TABLE));
}

/* SQL Server ends a name with ; and a number. */
static void add_routine(const CatalogReading *reading, const char *schema, const GPtrArray *rows, guint row)
{
    g_autofree char *name = g_strndup(db_cell(rows, row, TABLE), strcspn(db_cell(rows, row, TABLE), ";"));
    object_catalog_add(reading->catalog, OBJECT_ROUTINE, schema, NULL, name);
}

static void add_primary_key_column(const CatalogReading *reading, const char *schema, const GPtrArray *rows, guint row)
{
    if (db_cell(rows, row, KEY_COLUMN) == NULL)
        return;
    DbObject *key =
        object_catalog_add(reading->catalog, OBJECT_PRIMARY_KEY, schema, db_cell(rows, row, TABLE), "PRIMARY");
    g_ptr_array_add(key->columns, g_strdup(db_cell(rows, row, KEY_COLUMN)));
}

/* A driver gives an expression in the place of its column, or nothing. */
static void add_index_column(const CatalogReading *reading, const char *schema, const GPtrArray *rows, guint row)
{
    const char *name = db_cell(rows, row, INDEX_NAME);
    const char *column = db_cell(rows, row, INDEX_COLUMN);
    const char *filter = db_cell(rows, row, INDEX_FILTER);
    if (name == NULL || db_cell_number(rows, row, NON_UNIQUE, 1) != 0)
        return;
    DbObject *key = object_catalog_add(reading->catalog, OBJECT_UNIQUE, schema, db_cell(rows, row, TABLE), name);
    if (column != NULL)
        g_ptr_array_add(key->columns, g_strdup(column));
    if (column == NULL || (filter != NULL && *filter != '\0')) {
        g_autofree char *definition = sql_fill("(…) WHERE $", filter != NULL ? filter : "…");
        db_object_set(key, OBJECT_DEFINITION, definition);
    }
}

static const char *action_name(int64_t code)
{
    static const char *const names[] = {[SQL_CASCADE] = "CASCADE",
                                        [SQL_RESTRICT] = "RESTRICT",
                                        [SQL_SET_NULL] = "SET NULL",
                                        [SQL_NO_ACTION] = "NO ACTION",
                                        [SQL_SET_DEFAULT] = "SET DEFAULT"};
    return code >= 0 && code < (int64_t)G_N_ELEMENTS(names) ? names[code] : NULL;
}

/* Keys without names are told apart by how many first columns have come. */
static void add_foreign_key_column(const CatalogReading *reading, const char *schema, const GPtrArray *rows, guint row)
{
    const char *name = db_cell(rows, row, FOREIGN_KEY_NAME);
    const char *column = db_cell(rows, row, CHILD_COLUMN);
    if (column == NULL || db_cell(rows, row, CHILD_TABLE) == NULL)
        return;
    const bool is_named = name != NULL && *name != '\0';
    guint begun = 0;
    for (guint i = 0; i <= row && !is_named; i++)
        begun += db_cell_number(rows, i, FOREIGN_KEY_PLACE, 1) <= 1;
    g_autofree char *id = is_named ? g_strdup(name) : g_strdup_printf("#%u", begun);
    DbObject *key =
        object_catalog_add(reading->catalog, OBJECT_FOREIGN_KEY, schema, db_cell(rows, row, CHILD_TABLE), id);
    const OdbcSession *session = reading->db->session;
    const char *parent_schema = db_cell(rows, row, session->has_schemas ? SCHEMA : CATALOG);
    const char *parent_column = db_cell(rows, row, PARENT_COLUMN);
    db_object_set(key, OBJECT_PARENT_SCHEMA,
                  parent_schema != NULL && *parent_schema != '\0' && *reading->own != '\0' ? parent_schema : schema);
    db_object_set(key, OBJECT_PARENT, db_cell(rows, row, TABLE));
    db_object_set(key, OBJECT_ON_UPDATE, action_name(db_cell_number(rows, row, UPDATE_RULE, -1)));
    db_object_set(key, OBJECT_ON_DELETE, action_name(db_cell_number(rows, row, DELETE_RULE, -1)));
    g_ptr_array_add(key->columns, g_strdup(column));
    g_ptr_array_add(key->parent_columns, g_strdup(parent_column != NULL ? parent_column : ""));
    if (key->hidden == NULL && (key->text[OBJECT_ON_UPDATE] == NULL || key->text[OBJECT_ON_DELETE] == NULL))
        key->hidden = g_strdup("ODBC's catalog functions do not show this");
}

static const struct {
    ObjectKind kind;
    CatalogFunction function;
    CatalogRowReader add;
    bool by_table;
} lists[] = {
    {OBJECT_VIEW, CATALOG_TABLES, add_relation, false},
    {OBJECT_ROUTINE, CATALOG_ROUTINES, add_routine, false},
    {OBJECT_PRIMARY_KEY, CATALOG_PRIMARY_KEY, add_primary_key_column, true},
    {OBJECT_UNIQUE, CATALOG_INDEXES, add_index_column, true},
    {OBJECT_FOREIGN_KEY, CATALOG_FOREIGN_KEYS, add_foreign_key_column, true},
};

/* Of a table, or without one of the whole schema. A function that was refused is not called again. */
static bool read_lists(const CatalogReading *reading, const char *schema, const char *table, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (lists[i].by_table != (table != NULL) || reading->catalog->hidden[lists[i].kind] != NULL)
            continue;
        GError *failure = NULL;
        g_autoptr(GPtrArray) rows =
            odbc_fetch_catalog(reading->db, lists[i].function, *schema != '\0' ? schema : NULL, table, &failure);
        for (guint row = 0; rows != NULL && row < rows->len; row++)
            if (db_cell(rows, row, TABLE) != NULL)
                lists[i].add(reading, schema, rows, row);
        if (!object_catalog_note_refusal(reading->db, reading->catalog, lists[i].kind, failure, error))
            return false;
    }
    return true;
}

static bool same_columns(const DbObject *first, const DbObject *second)
{
    bool same = first->columns->len == second->columns->len && second->text[OBJECT_DEFINITION] == NULL;
    for (guint i = 0; same && i < first->columns->len; i++)
        same = g_ptr_array_find_with_equal_func(second->columns, first->columns->pdata[i], g_str_equal, NULL);
    return same;
}

/* SQLStatistics lists the primary key's index too, which is read just before it. */
static void drop_index_of_primary_key(DbObjectOwner *table)
{
    const DbObject *primary = table->objects->len > 0 ? table->objects->pdata[0] : NULL;
    for (guint i = table->objects->len; primary != NULL && primary->kind == OBJECT_PRIMARY_KEY && i-- > 1;) {
        const DbObject *object = table->objects->pdata[i];
        if (object->kind == OBJECT_UNIQUE && same_columns(primary, object))
            g_ptr_array_remove_index(table->objects, i);
    }
}

static bool read_objects(Db *db, const GPtrArray *tables, ObjectCatalog *catalog, GError **error)
{
    char *own = odbc_own_qualifier(db, error);
    if (own == NULL)
        return false;
    g_ptr_array_add(catalog->own_schemas, own);
    const CatalogReading reading = {.db = db, .catalog = catalog, .own = own};
    const ObjectKind unlisted[] = {OBJECT_SEQUENCE, OBJECT_CHECK, OBJECT_TRIGGER};
    for (size_t i = 0; i < G_N_ELEMENTS(unlisted); i++)
        object_catalog_hide(catalog, unlisted[i], "ODBC's catalog functions do not show this");
    catalog->unproven[OBJECT_VIEW] = catalog->unproven[OBJECT_ROUTINE] = true;
    g_autoptr(GPtrArray) schemas = tables_schemas(tables, own);
    for (guint i = 0; i < schemas->len; i++)
        if (!read_lists(&reading, schemas->pdata[i], NULL, error))
            return false;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tables->len; i++) {
        const DbTable *table = tables->pdata[i];
        DbObjectOwner *owner = object_catalog_add_owner(catalog, table->schema ? table->schema : own, table->name);
        if (!g_hash_table_add(done, owner))
            continue;
        if (!read_lists(&reading, owner->schema, owner->name, error))
            return false;
        drop_index_of_primary_key(owner);
    }
    return true;
}

const ObjectReader odbc_objects = {.read = read_objects};
