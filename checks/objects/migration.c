#include "checks/objects/migration.h"

#include "checks/objects/definitions.h"
#include "common/names.h"

void migration_init(Migration *migration)
{
    migration->pair_of = g_hash_table_new(NULL, NULL);
    migration->table_names = name_map_new();
    const GPtrArray *pairs = migration->request->pairs;
    for (guint i = 0; i < pairs->len; i++) {
        const TablePair *pair = pairs->pdata[i];
        const DbObjectOwner *source = migration_owner(migration, pair, SOURCE);
        if (source == NULL || pair->has_query || migration_owner(migration, pair, TARGET) == NULL)
            continue;
        g_hash_table_insert(migration->pair_of, (gpointer)source, (gpointer)pair);
        name_map_add(migration->table_names, source->name, pair->table[TARGET]->name);
    }
}

void migration_clear(Migration *migration)
{
    g_clear_pointer(&migration->pair_of, g_hash_table_unref);
    g_clear_pointer(&migration->table_names, g_hash_table_unref);
}

DbPool *migration_pool(const ObjectRequest *request, Side side)
{
    return side == SOURCE ? request->common->sources->pdata[0] : request->common->target;
}

bool migration_has_one_engine(const Migration *migration)
{
    const SqlSyntax syntax = migration->catalog[SOURCE]->syntax;
    return syntax != SYNTAX_UNKNOWN && syntax == migration->catalog[TARGET]->syntax;
}

const DbObjectOwner *migration_owner(const Migration *migration, const TablePair *pair, Side side)
{
    const DbTable *table = pair->table[side];
    if (table == NULL)
        return NULL;
    /* SQLite has one schema, which may be spelled in any case. */
    const bool is_own = migration->catalog[side]->syntax == SYNTAX_SQLITE;
    return object_catalog_owner(migration->catalog[side], is_own ? NULL : table->schema, table->name);
}

GPtrArray *migration_objects(const Migration *migration, const TablePair *pair, Side side, ObjectKind kind)
{
    const DbObjectOwner *owner = migration_owner(migration, pair, side);
    GPtrArray *objects = g_ptr_array_new();
    for (guint i = 0; owner != NULL && i < owner->objects->len; i++)
        if (((const DbObject *)owner->objects->pdata[i])->kind == kind)
            g_ptr_array_add(objects, owner->objects->pdata[i]);
    return objects;
}

char *reason_at(Side side, const char *reason)
{
    return g_strdup_printf("at the %s, %s", side_name(side), reason);
}

char *migration_hidden(const Migration *migration, const TablePair *pair, Side side, ObjectKind kind)
{
    const DbObjectOwner *owner = pair != NULL ? migration_owner(migration, pair, side) : NULL;
    const char *reason = migration->catalog[side]->hidden[kind];
    if (reason == NULL && pair != NULL)
        reason = owner != NULL ? owner->hidden[kind] : "the catalog lists no such table, or has it as a partition";
    return reason != NULL ? reason_at(side, reason) : NULL;
}

char *migration_copy_name(const Migration *migration, const char *name)
{
    g_autofree char *quoted = name_quote_if_special(name);
    TableSpec spec = *migration->request->common;
    spec.name = quoted;
    g_autofree char *qualified = relation_table_name(&spec, TARGET);
    return name_without_schema(qualified);
}

char *migration_label(const Migration *migration, Side side, const DbObject *object)
{
    const char *schema = object->text[OBJECT_SCHEMA];
    const bool is_elsewhere =
        object->text[OBJECT_TABLE] == NULL && !object_catalog_is_own_schema(migration->catalog[side], schema);
    const char *qualifier = is_elsewhere ? schema : object->text[OBJECT_PARTITION];
    return g_strconcat(qualifier != NULL ? qualifier : "", qualifier != NULL ? "." : "", object->text[OBJECT_NAME],
                       NULL);
}

ObjectResult *migration_add(const Migration *migration, const TablePair *pair, const DbObject *object,
                            ObjectStatus status, const char *message)
{
    g_autofree char *label = migration_label(migration, SOURCE, object);
    const char *signature = object->text[OBJECT_SIGNATURE];
    g_autofree char *told =
        signature != NULL ? g_strdup_printf("%s; it takes (%s)", message, signature) : g_strdup(message);
    return object_results_add(migration->results, object->kind, pair != NULL ? pair->spec->id : NULL, label, status,
                              told);
}

static const char *ignored_column(const TablePair *pair, const DbObject *object)
{
    for (guint i = 0; pair != NULL && i < object->columns->len; i++)
        if (name_matches_any(pair->spec->ignore_columns, object->columns->pdata[i]) &&
            table_pair_target_column(pair, object->columns->pdata[i]) == NULL)
            return object->columns->pdata[i];
    return NULL;
}

void migration_add_unfound(const Migration *migration, const TablePair *pair, const DbObject *object,
                           const char *absence)
{
    const char *ignored = ignored_column(pair, object);
    g_autofree char *reason = ignored != NULL
                                  ? g_strdup_printf("it is on the ignored column %s, which the target lacks", ignored)
                                  : migration_hidden(migration, pair, TARGET, object->kind);
    migration_add(migration, pair, object, reason != NULL ? OBJECT_NOT_COMPARED : OBJECT_MISSING,
                  reason != NULL ? reason : absence);
}
