#include "service/reports/trend/target_tables.h"

#include "service/config/expand.h"
#include "service/reports/unchecked_tables.h"

/* `trend` loads a config without the connections' secrets, and a login without its password could lock the account. */
static bool has_its_secrets(const Config *config, const DbPool *target, GError **error)
{
    const config_setting_t *node = config_setting_get_member(config->nodes.connections, db_pool_spec(target)->name);
    for (int i = 0; i < config_setting_length(node); i++) {
        const char *written = config_setting_get_string_elem(node, i);
        g_autofree char *text = written ? expand_references(written, error) : NULL;
        if (written && !text)
            return false;
    }
    return true;
}

static bool can_reach(const Config *config, DbPool *target, GError **error)
{
    if (!has_its_secrets(config, target, error))
        return false;
    Db *db = db_pool_acquire(target, error);
    db_pool_release(target, db);
    return db != NULL;
}

static void add_error(json_t *errors, const char *connection, const GError *error)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    json_t *text = connection ? json_sprintf("the tables of %s could not be listed: %s", connection, message)
                              : json_sprintf("the targets' tables could not be listed: %s", message);
    json_array_append_new(errors, json_pack("{ss? ss so}", "connection", connection, "error", message, "text", text));
}

/* TableConfig, borrowed: those whose target answers. */
static GPtrArray *reachable_tables(const TableSet *checked, json_t *errors)
{
    GPtrArray *tables = g_ptr_array_new();
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) failed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < checked->tables->len; i++) {
        DbPool *target = ((const TableConfig *)checked->tables->pdata[i])->spec.target;
        g_autoptr(GError) error = NULL;
        if (target && g_hash_table_add(tried, target) && !can_reach(checked->config, target, &error)) {
            g_hash_table_add(failed, target);
            add_error(errors, db_pool_spec(target)->name, error);
        }
        if (target && !g_hash_table_contains(failed, target))
            g_ptr_array_add(tables, checked->tables->pdata[i]);
    }
    return tables;
}

json_t *review_target_tables(const TableSet *checked)
{
    json_t *errors = json_array();
    g_autoptr(GPtrArray) reachable = reachable_tables(checked, errors);
    TableSet subset = *checked;
    subset.tables = reachable;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) found = unchecked_tables_find(&subset, &error);
    if (!found)
        add_error(errors, NULL, error);
    json_t *tables = json_array();
    for (guint i = 0; found && i < found->len; i++) {
        const UncheckedTable *table = found->pdata[i];
        json_array_append_new(tables, json_pack("{ss ss}", "connection", table->connection, "table", table->name));
    }
    return json_pack("{so so}", "tables", tables, "errors", errors);
}
