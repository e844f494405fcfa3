#include "service/reports/unchecked_tables.h"

#include "checks/plan/relation.h"
#include "checks/plan/table_identity.h"
#include "checks/plan/table_lookup.h"
#include "checks/plan/target_pairing.h"
#include "common/names.h"
#include "common/template.h"

/* A schema of a target, as the config spells it. */
typedef struct {
    DbPool *connection;
    char *name;          /* NULL for the connection's own */
    GHashTable *checked; /* its tables that something reads, as the database spells them */
    GHashTable *queried; /* the words of the target queries, in lower case */
    GHashTable *namings; /* such as ods_{name} */
} TargetSchema;

static GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void schema_free(void *data)
{
    TargetSchema *schema = data;
    g_hash_table_unref(schema->checked);
    g_hash_table_unref(schema->queried);
    g_hash_table_unref(schema->namings);
    g_free(schema->name);
    g_free(schema);
}

static TargetSchema *schema_of(GPtrArray *schemas, DbPool *connection, const char *qualified)
{
    g_autofree char *name = NULL;
    g_autofree char *table = NULL;
    name_split(qualified, &name, &table);
    for (guint i = 0; i < schemas->len; i++) {
        TargetSchema *schema = schemas->pdata[i];
        if (schema->connection == connection && g_strcmp0(schema->name, name) == 0)
            return schema;
    }
    TargetSchema *schema = g_new(TargetSchema, 1);
    *schema = (TargetSchema){.connection = connection,
                             .name = g_steal_pointer(&name),
                             .checked = text_set_new(),
                             .queried = text_set_new(),
                             .namings = text_set_new()};
    g_ptr_array_add(schemas, schema);
    return schema;
}

static void add_query_words(TargetSchema *schema, const TableSpec *spec)
{
    g_autofree char *query = template_replace(spec->side[TARGET].query, "name", spec->name, NULL);
    g_auto(GStrv) words = g_strsplit_set(query, " \t\n.,;()[]\"`", -1);
    for (char **word = words; *word; word++)
        g_hash_table_add(schema->queried, g_ascii_strdown(*word, -1));
}

static bool mark_target(GPtrArray *schemas, const TableSpec *spec, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    g_autofree char *qualified = pairing_target_name(spec, &refusal);
    if (!qualified && !error_is_refusal(refusal)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return false;
    }
    if (!qualified)
        qualified = relation_table_name(spec, TARGET);
    TargetSchema *schema = schema_of(schemas, spec->target, qualified);
    if (spec->side[TARGET].table)
        g_hash_table_add(schema->namings, name_without_schema(spec->side[TARGET].table));
    if (spec->side[TARGET].query) {
        add_query_words(schema, spec);
        return true;
    }
    g_autoptr(DbTable) table = NULL;
    g_autoptr(GError) failure = NULL;
    /* An ambiguous name is an error of the table's own check. A schema that is refused fails when it is listed. */
    if (!catalog_find(spec->target, qualified, &table, &failure) && !error_is_refusal(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (table)
        g_hash_table_add(schema->checked, g_strdup(table->name));
    return true;
}

/* By its own name, or by the one that it would have at the source. */
static bool is_ignored(const Config *config, const TargetSchema *schema, const char *name)
{
    GHashTableIter each;
    void *naming = NULL;
    for (g_hash_table_iter_init(&each, schema->namings); g_hash_table_iter_next(&each, &naming, NULL);) {
        g_autofree char *at_source = table_name_in(naming, name);
        if (at_source && table_is_ignored(config->ignore_tables, NULL, at_source))
            return true;
    }
    return table_is_ignored(config->ignore_tables, schema->name, name);
}

/* Another of `schemas` may be the same one, by another spelling or through another connection. */
static bool is_checked(const GPtrArray *schemas, const TargetSchema *own, const char *name, bool *checked,
                       GError **error)
{
    g_autofree char *word = g_ascii_strdown(name, -1);
    *checked = g_hash_table_contains(own->checked, name);
    for (guint i = 0; i < schemas->len && !*checked; i++) {
        const TargetSchema *other = schemas->pdata[i];
        *checked = other->connection == own->connection && g_hash_table_contains(other->queried, word);
        if (*checked || !g_hash_table_contains(other->checked, name))
            continue;
        g_autofree char *here = name_qualify(own->name, name);
        g_autofree char *there = name_qualify(other->name, name);
        const bool answered = other->connection == own->connection
                                  ? catalog_same_table(own->connection, here, there, checked, error)
                                  : catalog_same_table_across((DbPool *[]){own->connection, other->connection},
                                                              (char *[]){here, there}, checked, error);
        if (!answered)
            return false;
    }
    return true;
}

static bool add_unchecked(const Config *config, const GPtrArray *schemas, TargetSchema *schema, GPtrArray *found,
                          GError **error)
{
    g_autoptr(GPtrArray) names = db_pool_tables(schema->connection, schema->name, false, error);
    if (!names)
        return FAIL_WITHIN(error, "cannot list the tables of %s%s%s: ", schema->name ? schema->name : "",
                           schema->name ? " in " : "", db_pool_spec(schema->connection)->name);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool checked = false;
        if (!is_checked(schemas, schema, name, &checked, error))
            return false;
        if (checked || is_ignored(config, schema, name))
            continue;
        g_autofree char *label = schema->name ? g_strconcat(schema->name, ".", name, NULL) : g_strdup(name);
        const UncheckedTable table = {.connection = db_pool_spec(schema->connection)->name,
                                      .name = g_utf8_make_valid(label, -1)};
        g_ptr_array_add(found, g_memdup2(&table, sizeof table));
        /* So that another spelling of this schema does not name it again. */
        g_hash_table_add(schema->checked, g_strdup(name));
    }
    return true;
}

static void unchecked_table_free(void *table)
{
    g_free(((UncheckedTable *)table)->name);
    g_free(table);
}

static int compare_tables(gconstpointer a, gconstpointer b)
{
    const UncheckedTable *first = *(UncheckedTable *const *)a;
    const UncheckedTable *second = *(UncheckedTable *const *)b;
    const int by_connection = strcmp(first->connection, second->connection);
    return by_connection != 0 ? by_connection : strcmp(first->name, second->name);
}

GPtrArray *unchecked_tables_find(const TableSet *tables, GError **error)
{
    g_autoptr(GPtrArray) schemas = g_ptr_array_new_with_free_func(schema_free);
    for (guint i = 0; i < tables->tables->len; i++)
        if (!mark_target(schemas, &((const TableConfig *)tables->tables->pdata[i])->spec, error))
            return NULL;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(unchecked_table_free);
    for (guint i = 0; i < schemas->len; i++)
        if (!add_unchecked(tables->config, schemas, schemas->pdata[i], found, error))
            return NULL;
    g_ptr_array_sort(found, compare_tables);
    return g_steal_pointer(&found);
}
