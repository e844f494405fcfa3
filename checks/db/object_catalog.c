#include "checks/db/object_catalog.h"

#include "checks/db/generic.h"

static void object_free(gpointer data)
{
    DbObject *object = data;
    for (size_t i = 0; i < OBJECT_TEXTS; i++)
        g_free(object->text[i]);
    g_ptr_array_unref(object->columns);
    g_ptr_array_unref(object->parent_columns);
    g_free(object->hidden);
    g_free(object);
}

static void owner_free(gpointer data)
{
    DbObjectOwner *owner = data;
    g_free(owner->schema);
    g_free(owner->name);
    g_ptr_array_unref(owner->objects);
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        g_free(owner->hidden[kind]);
    g_free(owner);
}

void object_catalog_free(ObjectCatalog *catalog)
{
    if (catalog == NULL)
        return;
    g_free(catalog->version);
    g_ptr_array_unref(catalog->own_schemas);
    g_ptr_array_unref(catalog->objects);
    g_hash_table_unref(catalog->by_id);
    g_hash_table_unref(catalog->owners);
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        g_free(catalog->hidden[kind]);
    g_free(catalog);
}

void sequence_state_clear(SequenceState *state)
{
    g_free(state->stored);
    g_free(state->increment);
    g_free(state->minimum);
    g_free(state->maximum);
    g_free(state->cached);
    *state = (SequenceState){0};
}

static char *key_of(const char *schema, const char *name)
{
    return g_strdup_printf("%zu %zu %s%s", strlen(schema), strlen(name), schema, name);
}

DbObjectOwner *object_catalog_owner(const ObjectCatalog *catalog, const char *schema, const char *name)
{
    DbObjectOwner *owner = NULL;
    for (guint i = 0; owner == NULL && i < (schema != NULL ? 1 : catalog->own_schemas->len); i++) {
        g_autofree char *key = key_of(schema != NULL ? schema : catalog->own_schemas->pdata[i], name);
        owner = g_hash_table_lookup(catalog->owners, key);
    }
    return owner;
}

bool object_catalog_is_own_schema(const ObjectCatalog *catalog, const char *schema)
{
    return g_ptr_array_find_with_equal_func(catalog->own_schemas, schema, g_str_equal, NULL);
}

DbObjectOwner *object_catalog_add_owner(ObjectCatalog *catalog, const char *schema, const char *name)
{
    DbObjectOwner *owner = object_catalog_owner(catalog, schema, name);
    if (owner != NULL)
        return owner;
    owner = g_new(DbObjectOwner, 1);
    *owner = (DbObjectOwner){.schema = g_strdup(schema), .name = g_strdup(name), .objects = g_ptr_array_new()};
    g_hash_table_insert(catalog->owners, key_of(schema, name), owner);
    return owner;
}

DbObject *object_catalog_add(ObjectCatalog *catalog, ObjectKind kind, const char *schema, const char *table,
                             const char *id)
{
    g_autofree char *place = key_of(schema, table != NULL ? table : "");
    g_autofree char *key = g_strdup_printf("%d %s%s", (int)kind, place, id);
    DbObject *object = g_hash_table_lookup(catalog->by_id, key);
    if (object != NULL)
        return object;
    object = g_new(DbObject, 1);
    *object = (DbObject){
        .kind = kind,
        .text = {[OBJECT_SCHEMA] = g_strdup(schema), [OBJECT_TABLE] = g_strdup(table), [OBJECT_NAME] = g_strdup(id)},
        .columns = g_ptr_array_new_with_free_func(g_free),
        .parent_columns = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(catalog->objects, object);
    g_hash_table_insert(catalog->by_id, g_steal_pointer(&key), object);
    if (table != NULL)
        g_ptr_array_add(object_catalog_add_owner(catalog, schema, table)->objects, object);
    return object;
}

void db_object_set(DbObject *object, DbObjectField field, const char *text)
{
    char *copy = g_strdup(text);
    g_free(object->text[field]);
    object->text[field] = copy;
}

void object_catalog_hide(ObjectCatalog *catalog, ObjectKind kind, const char *reason)
{
    if (catalog->hidden[kind] == NULL)
        catalog->hidden[kind] = g_strdup(reason);
}

bool object_catalog_note_refusal(Db *db, ObjectCatalog *catalog, ObjectKind kind, GError *failure, GError **error)
{
    if (error_is_refusal(failure)) {
        g_autofree char *reason = g_strdup_printf("the catalog refused to list them: %s", failure->message);
        object_catalog_hide(catalog, kind, reason);
    }
    return generic_ignore_refusal(db, failure, error);
}

static void take_cell(DbObject *object, DbObjectField field, const char *cell)
{
    if (field == OBJECT_COLUMN || field == OBJECT_PARENT_COLUMN) {
        g_ptr_array_add(field == OBJECT_COLUMN ? object->columns : object->parent_columns, g_strdup(cell));
    } else if (field == OBJECT_STATE) {
        const DbObjectState state = *cell == '0' ? STATE_WORKING : *cell == '1' ? STATE_UNVERIFIED : STATE_DISABLED;
        object->state = MAX(object->state, state);
    } else if (field == OBJECT_SERVES_TRIGGERS) {
        object->serves_triggers = *cell == '1';
    } else if (field == OBJECT_OPTIONS && object->text[field] != NULL) {
        g_autofree char *both = g_strconcat(object->text[field], ", ", cell, NULL);
        db_object_set(object, field, both);
    } else if (field < OBJECT_TEXTS) {
        db_object_set(object, field, cell);
    }
}

bool object_catalog_load(Db *db, ObjectCatalog *catalog, ObjectKind kind, const char *select,
                         const DbObjectField *fields, GError **error)
{
    guint width = 0;
    while (fields[width] != OBJECT_END)
        width++;
    GError *failure = NULL;
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, width, &failure);
    for (guint row = 0; rows != NULL && row < rows->len; row++) {
        const char *cells[OBJECT_END] = {0};
        for (guint i = 0; i < width; i++)
            cells[fields[i]] = db_cell(rows, row, i);
        const char *id = cells[OBJECT_ID] != NULL ? cells[OBJECT_ID] : cells[OBJECT_NAME];
        if (id == NULL || cells[OBJECT_SCHEMA] == NULL) {
            object_catalog_hide(catalog, kind, "the catalog lists one without a name");
            continue;
        }
        DbObject *object = object_catalog_add(catalog, kind, cells[OBJECT_SCHEMA], cells[OBJECT_TABLE], id);
        for (DbObjectField field = 0; field < OBJECT_END; field++)
            if (cells[field] != NULL && *cells[field] != '\0')
                take_cell(object, field, cells[field]);
    }
    return object_catalog_note_refusal(db, catalog, kind, failure, error);
}

bool object_catalog_load_owners(Db *db, ObjectCatalog *catalog, const char *select, GError **error)
{
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 2, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        object_catalog_add_owner(catalog, db_cell(rows, i, 0), db_cell(rows, i, 1));
    return rows != NULL;
}

GPtrArray *tables_schemas(const GPtrArray *tables, const char *own)
{
    GPtrArray *schemas = g_ptr_array_new();
    for (guint i = 0; i < MAX(tables->len, 1); i++) {
        const DbTable *table = i < tables->len ? tables->pdata[i] : NULL;
        const char *schema = table != NULL && table->schema != NULL ? table->schema : own;
        if (schema != NULL && !g_ptr_array_find_with_equal_func(schemas, schema, g_str_equal, NULL))
            g_ptr_array_add(schemas, (gpointer)schema);
    }
    return schemas;
}

/* A view is what list_tables gives only when it is asked for views. The connection's own schema is called "". */
static bool read_listed_views(Db *db, const char *schema, ObjectCatalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    if (!db->dialect->list_tables(db, *schema != '\0' ? schema : NULL, false, tables, error))
        return false;
    if (!db->dialect->list_tables(db, *schema != '\0' ? schema : NULL, true, all, error))
        return false;
    for (guint i = 0; i < tables->len; i++)
        object_catalog_add_owner(catalog, schema, tables->pdata[i]);
    for (guint i = 0; i < all->len; i++) {
        if (object_catalog_owner(catalog, schema, all->pdata[i]) != NULL)
            continue;
        object_catalog_add_owner(catalog, schema, all->pdata[i]);
        object_catalog_add(catalog, OBJECT_VIEW, schema, NULL, all->pdata[i]);
    }
    return true;
}

static bool read_views_alone(Db *db, const GPtrArray *tables, ObjectCatalog *catalog, GError **error)
{
    g_ptr_array_add(catalog->own_schemas, g_strdup(""));
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        if (kind != OBJECT_VIEW)
            object_catalog_hide(catalog, kind, "only views can be listed in this dialect");
    catalog->unproven[OBJECT_VIEW] = true;
    g_autoptr(GPtrArray) schemas = tables_schemas(tables, "");
    for (guint i = 0; i < schemas->len; i++)
        if (!read_listed_views(db, schemas->pdata[i], catalog, error))
            return false;
    return true;
}

static ObjectCatalog *catalog_new(const Dialect *dialect)
{
    ObjectCatalog *catalog = g_new(ObjectCatalog, 1);
    *catalog = (ObjectCatalog){.dialect = dialect,
                               .own_schemas = g_ptr_array_new_with_free_func(g_free),
                               .objects = g_ptr_array_new_with_free_func(object_free),
                               .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               .owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, owner_free)};
    return catalog;
}

ObjectCatalog *object_catalog_read(Db *db, const GPtrArray *tables, GError **error)
{
    g_autoptr(ObjectCatalog) catalog = catalog_new(db->dialect);
    const ObjectReader *reader = db->dialect->objects;
    g_autoptr(GError) failure = NULL;
    if ((reader != NULL ? reader->read : read_views_alone)(db, tables, catalog, &failure))
        return g_steal_pointer(&catalog);
    /* Of what a reader has left half done, nothing is known to be whole. */
    g_autoptr(ObjectCatalog) empty = catalog_new(db->dialect);
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        if (!object_catalog_note_refusal(db, empty, kind, g_error_copy(failure), error))
            return NULL;
    return g_steal_pointer(&empty);
}
