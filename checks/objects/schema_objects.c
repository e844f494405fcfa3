/*
 * These go by name. They are looked for where the tables of their schema went, and else in the schema of that name.
 * Those of the connection's own schemas may be in any of the target's own.
 */
#include "checks/objects/schema_objects.h"

#include "checks/objects/object_matching.h"
#include "checks/objects/sequence_diff.h"
#include "checks/objects/table_objects.h"
#include "common/names.h"

typedef struct {
    const Migration *migration;
    GHashTable *schema_copies; /* from a source's schema to the set of the target's in which its tables are */
    GHashTable *targets;       /* from index_key() to an array of DbObject */
} SchemaSearch;

static char *index_key(ObjectKind kind, const char *name)
{
    g_autofree char *normal = name_normalise(name, "");
    return g_strdup_printf("%d %s", (int)kind, normal);
}

static bool stands_alone(const Migration *migration, const DbObject *object)
{
    return object->text[OBJECT_TABLE] == NULL && (!object->serves_triggers || migration_has_one_engine(migration));
}

static GHashTable *index_targets(const Migration *migration)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    const GPtrArray *objects = migration->catalog[TARGET]->objects;
    for (guint i = 0; i < objects->len; i++) {
        DbObject *object = objects->pdata[i];
        if (!stands_alone(migration, object))
            continue;
        g_autofree char *key = index_key(object->kind, object->text[OBJECT_NAME]);
        if (!g_hash_table_contains(index, key))
            g_hash_table_insert(index, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, key), object);
    }
    return index;
}

static GHashTable *find_schema_copies(const Migration *migration)
{
    GHashTable *copies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    GHashTableIter each;
    gpointer owner = NULL;
    gpointer pair = NULL;
    for (g_hash_table_iter_init(&each, migration->pair_of); g_hash_table_iter_next(&each, &owner, &pair);) {
        char *schema = ((DbObjectOwner *)owner)->schema;
        if (!g_hash_table_contains(copies, schema))
            g_hash_table_insert(copies, schema, g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(g_hash_table_lookup(copies, schema), migration_owner(migration, pair, TARGET)->schema);
    }
    return copies;
}

typedef enum { PLACE_WITH_TABLES, PLACE_ALIKE, PLACE_ELSEWHERE } SchemaPlace;

static SchemaPlace place_of(const SchemaSearch *search, const char *source, const char *target)
{
    const ObjectCatalog *const *catalog = search->migration->catalog;
    GHashTable *copies = g_hash_table_lookup(search->schema_copies, source);
    if (copies != NULL && g_hash_table_contains(copies, target))
        return PLACE_WITH_TABLES;
    if (search->migration->request->shares_catalog && g_str_equal(source, target))
        return PLACE_ELSEWHERE;
    const bool is_own = object_catalog_is_own_schema(catalog[SOURCE], source);
    const bool has_schemas = catalog[TARGET]->dialect->all_relations != NULL;
    if (object_catalog_is_own_schema(catalog[TARGET], target) && (is_own || (copies == NULL && !has_schemas)))
        return PLACE_ALIKE;
    return copies == NULL && name_fit(source, target, catalog[TARGET]->dialect->name_limit) != NAME_UNRELATED
               ? PLACE_ALIKE
               : PLACE_ELSEWHERE;
}

typedef struct {
    const DbObject *object;
    NameFit fit;
} Namesake;

/* The target's objects of that kind whose names have the same normal form as this, or a beginning of it. */
static GPtrArray *look_up(const SchemaSearch *search, ObjectKind kind, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    g_autofree char *key = index_key(kind, name);
    for (size_t length = strlen(key); length > 0; length--) {
        key[length] = '\0';
        GPtrArray *targets = g_hash_table_lookup(search->targets, key);
        if (targets != NULL)
            g_ptr_array_extend(found, targets, NULL, NULL);
    }
    return found;
}

static void add_namesakes(const SchemaSearch *search, const DbObject *source, const char *name, GArray *namesakes)
{
    g_autoptr(GPtrArray) targets = look_up(search, source->kind, name);
    for (SchemaPlace place = PLACE_WITH_TABLES; place < PLACE_ELSEWHERE; place++) {
        for (guint i = 0; i < targets->len; i++) {
            const DbObject *target = targets->pdata[i];
            const Namesake namesake = {.object = target,
                                       .fit = name_fit(name, target->text[OBJECT_NAME],
                                                       search->migration->catalog[TARGET]->dialect->name_limit)};
            if (namesake.fit != NAME_UNRELATED &&
                place_of(search, source->text[OBJECT_SCHEMA], target->text[OBJECT_SCHEMA]) == place)
                g_array_append_val(namesakes, namesake);
        }
    }
}

/* The pair of a view that was named, and so had its rows compared; or NULL. */
static const TablePair *named_view(const Migration *migration, const DbObject *source)
{
    if (source->kind != OBJECT_VIEW)
        return NULL;
    return g_hash_table_lookup(
        migration->pair_of,
        object_catalog_owner(migration->catalog[SOURCE], source->text[OBJECT_SCHEMA], source->text[OBJECT_NAME]));
}

static GArray *find_namesakes(const SchemaSearch *search, const DbObject *source)
{
    GArray *namesakes = g_array_new(FALSE, FALSE, sizeof(Namesake));
    const char *name = source->text[OBJECT_NAME];
    const TablePair *pair = named_view(search->migration, source);
    g_autofree char *copy = pair != NULL                  ? g_strdup(pair->table[TARGET]->name)
                            : source->kind == OBJECT_VIEW ? migration_copy_name(search->migration, name)
                                                          : g_strdup(name);
    add_namesakes(search, source, copy, namesakes);
    if (pair == NULL && !g_str_equal(copy, name))
        add_namesakes(search, source, name, namesakes);
    return namesakes;
}

/* The sequences whose place a column's values show, as from name_qualify(). */
static GHashTable *sequences_of_columns(const ObjectCatalog *catalog)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < catalog->objects->len; i++) {
        const DbObject *use = catalog->objects->pdata[i];
        if (use->kind == OBJECT_SEQUENCE && use->text[OBJECT_PARENT] != NULL)
            g_hash_table_add(names, name_qualify(use->text[OBJECT_PARENT_SCHEMA], use->text[OBJECT_PARENT]));
    }
    return names;
}

static ObjectScope scope_of(const Migration *migration, const DbObject *source)
{
    const char *schema = source->text[OBJECT_SCHEMA];
    if (named_view(migration, source) != NULL)
        return SCOPE_WANTED;
    return migration->request->scope(migration->request->context, schema,
                                     object_catalog_is_own_schema(migration->catalog[SOURCE], schema),
                                     source->text[OBJECT_NAME]);
}

/* Where both sides are one database, the source's catalog has the target's objects too. */
static bool is_of_target(const SchemaSearch *search, const DbObject *object)
{
    GHashTableIter each;
    gpointer copies = NULL;
    for (g_hash_table_iter_init(&each, search->schema_copies); g_hash_table_iter_next(&each, NULL, &copies);)
        if (search->migration->request->shares_catalog && g_hash_table_contains(copies, object->text[OBJECT_SCHEMA]))
            return !g_hash_table_contains(search->schema_copies, object->text[OBJECT_SCHEMA]);
    return false;
}

/* Those that are to be compared. Adds a result for the others of the kind, and for any that cannot be listed. */
static GPtrArray *pick_sources(const SchemaSearch *search, ObjectKind kind)
{
    const Migration *migration = search->migration;
    const ObjectCatalog *catalog = migration->catalog[SOURCE];
    g_autoptr(GHashTable) of_columns = sequences_of_columns(catalog);
    GPtrArray *sources = g_ptr_array_new();
    guint left_out = 0;
    for (guint i = 0; i < catalog->objects->len; i++) {
        DbObject *object = catalog->objects->pdata[i];
        if (object->kind != kind || !stands_alone(migration, object))
            continue;
        g_autofree char *name = name_qualify(object->text[OBJECT_SCHEMA], object->text[OBJECT_NAME]);
        if (kind == OBJECT_SEQUENCE && g_hash_table_contains(of_columns, name))
            continue;
        const ObjectScope scope = scope_of(migration, object);
        if (scope == SCOPE_WANTED)
            g_ptr_array_add(sources, object);
        /* A glob for tables may catch a routine or a sequence by chance, so that does not go unsaid. */
        else if (scope == SCOPE_NOT_ASKED_FOR || kind != OBJECT_VIEW)
            left_out += !is_of_target(search, object);
    }
    g_autofree char *hidden = migration_hidden(migration, NULL, SOURCE, kind);
    if (hidden == NULL && catalog->unproven[kind])
        hidden = reason_at(SOURCE, "nothing shows that the account can see them all");
    if (hidden != NULL)
        object_results_add(migration->results, kind, NULL, NULL, OBJECT_NOT_COMPARED, hidden);
    g_autofree char *others = g_strdup_printf("the source has %u more, outside what was asked for", left_out);
    if (left_out > 0)
        object_results_add(migration->results, kind, NULL, NULL, OBJECT_NOT_COMPARED, others);
    return sources;
}

/* A view that was not named has no plan, so the columns of its keys pair by their names. */
static void pair_key_columns(TablePair *pair, const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++) {
        const GPtrArray *columns = ((const DbObject *)keys->pdata[i])->columns;
        for (guint k = 0; k < columns->len; k++) {
            g_ptr_array_add(pair->table[SOURCE]->columns, db_column_new(columns->pdata[k], TYPE_TEXT, ""));
            g_hash_table_insert(pair->targets, g_strdup(columns->pdata[k]), g_strdup(columns->pdata[k]));
        }
    }
}

/* Its triggers, and the unique keys of a materialized one. */
static void compare_parts_of_view(const Migration *migration, const DbObject *source, const DbObject *target)
{
    static const ObjectKind kinds[] = {OBJECT_UNIQUE, OBJECT_TRIGGER};
    g_autofree char *label = migration_label(migration, SOURCE, source);
    TableSpec spec = *migration->request->common;
    spec.id = label;
    g_autoptr(TablePair) pair = table_pair_new(&spec);
    pair->table[SOURCE] = db_table_new(source->text[OBJECT_SCHEMA], source->text[OBJECT_NAME]);
    if (target != NULL)
        pair->table[TARGET] = db_table_new(target->text[OBJECT_SCHEMA], target->text[OBJECT_NAME]);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GPtrArray) parts = migration_objects(migration, pair, SOURCE, kinds[i]);
        if (parts->len == 0)
            continue;
        const char *obstacle = target == NULL ? "its view was not found at the target"
                               : kinds[i] == OBJECT_UNIQUE && !migration_has_one_engine(migration)
                                   ? "the target's views cannot have keys"
                                   : NULL;
        pair_key_columns(pair, parts);
        if (obstacle == NULL)
            table_objects_compare(migration, pair, kinds[i]);
        else
            object_results_add(migration->results, kinds[i], label, NULL, OBJECT_NOT_COMPARED, obstacle);
    }
}

static void compare_definitions(const SchemaSearch *search, ObjectKind kind)
{
    g_autoptr(GPtrArray) sources = pick_sources(search, kind);
    g_autoptr(ObjectMatching) matching = object_matching_new(search->migration, NULL);
    for (guint i = 0; i < sources->len; i++) {
        g_autoptr(GArray) namesakes = find_namesakes(search, sources->pdata[i]);
        for (guint k = 0; k < namesakes->len; k++) {
            const Namesake *namesake = &g_array_index(namesakes, Namesake, k);
            object_matching_offer(matching, sources->pdata[i], namesake->object, namesake->fit);
        }
    }
    object_matching_report(matching, sources);
    for (guint i = 0; kind == OBJECT_VIEW && i < sources->len; i++)
        if (named_view(search->migration, sources->pdata[i]) == NULL)
            compare_parts_of_view(search->migration, sources->pdata[i],
                                  object_matching_copy(matching, sources->pdata[i]));
}

/* From each of these sequences to its target's. Closer names pair first, and no target pairs twice. */
static GHashTable *pair_sequences(const SchemaSearch *search, const GPtrArray *sources)
{
    GHashTable *copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (NameFit fit = NAME_EXACT; fit < NAME_UNRELATED; fit++) {
        for (guint i = 0; i < sources->len; i++) {
            if (g_hash_table_contains(copies, sources->pdata[i]))
                continue;
            g_autoptr(GArray) namesakes = find_namesakes(search, sources->pdata[i]);
            for (guint k = 0; k < namesakes->len && !g_hash_table_contains(copies, sources->pdata[i]); k++) {
                const Namesake *namesake = &g_array_index(namesakes, Namesake, k);
                if (namesake->fit != fit || g_hash_table_contains(taken, namesake->object))
                    continue;
                g_hash_table_add(taken, (gpointer)namesake->object);
                g_hash_table_insert(copies, sources->pdata[i], (gpointer)namesake->object);
            }
        }
    }
    return copies;
}

bool schema_objects_compare(const Migration *migration, GError **error)
{
    g_autoptr(GHashTable) schema_copies = find_schema_copies(migration);
    g_autoptr(GHashTable) targets = index_targets(migration);
    const SchemaSearch search = {.migration = migration, .schema_copies = schema_copies, .targets = targets};
    compare_definitions(&search, OBJECT_VIEW);
    compare_definitions(&search, OBJECT_ROUTINE);
    g_autoptr(GPtrArray) sequences = pick_sources(&search, OBJECT_SEQUENCE);
    g_autoptr(GHashTable) copies = pair_sequences(&search, sequences);
    for (guint i = 0; i < sequences->len; i++)
        if (!sequence_diff_alone(migration, sequences->pdata[i], g_hash_table_lookup(copies, sequences->pdata[i]),
                                 error))
            return false;
    return true;
}
