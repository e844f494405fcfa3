#include "checks/db/mysql/object_faults.h"

#include "checks/db/generic.h"
#include "checks/db/mysql/grants.h"

/* A netmask is given the benefit of the doubt. */
static bool host_fits(const char *account_host, const char *host)
{
    g_autofree char *glob = g_strdelimit(g_strdelimit(g_ascii_strdown(account_host, -1), "%", '*'), "_", '?');
    g_autofree char *lower = g_ascii_strdown(host, -1);
    return *glob == '\0' || strchr(glob, '/') != NULL || g_pattern_match_simple(glob, lower);
}

/* `definer` is USER@HOST, or one of MariaDB's roles. */
static bool has_account(const GPtrArray *accounts, const char *definer)
{
    const char *at = strrchr(definer, '@');
    g_autofree char *user = at != NULL ? g_strndup(definer, (size_t)(at - definer)) : g_strdup(definer);
    for (guint i = 0; i < accounts->len; i++)
        if (g_strcmp0(db_cell(accounts, i, 0), user) == 0 &&
            host_fits(db_cell(accounts, i, 1) != NULL ? db_cell(accounts, i, 1) : "", at != NULL ? at + 1 : ""))
            return true;
    return false;
}

static bool names_a_definer(const ObjectCatalog *catalog)
{
    for (guint i = 0; i < catalog->objects->len; i++)
        if (((const DbObject *)catalog->objects->pdata[i])->text[OBJECT_DEFINER] != NULL)
            return true;
    return false;
}

bool mysql_mark_lost_definers(Db *db, ObjectCatalog *catalog, GError **error)
{
    if (!names_a_definer(catalog))
        return true;
    GError *failure = NULL;
    g_autoptr(GPtrArray) accounts = db_fetch_text(db, "SELECT User, Host FROM mysql.user", 2, &failure);
    for (guint i = 0; i < catalog->objects->len; i++) {
        DbObject *object = catalog->objects->pdata[i];
        const char *definer = object->text[OBJECT_DEFINER];
        if (definer == NULL || object->fault != FAULT_NONE)
            continue;
        if (accounts == NULL)
            object->fault = FAULT_DEFINER_UNKNOWN;
        else if (!has_account(accounts, definer))
            object->fault = FAULT_DEFINER_LOST;
    }
    return generic_ignore_refusal(db, failure, error);
}

/* The catalog lists no columns of such a view; nor of one that the account may not read. */
bool mysql_mark_invalid_views(Db *db, const char *schema, const GPtrArray *grants, ObjectCatalog *catalog,
                              GError **error)
{
    g_autofree char *literal = sql_string(db->dialect, schema);
    g_autofree char *select =
        sql_fill("SELECT TABLE_NAME FROM information_schema.VIEWS WHERE TABLE_SCHEMA = $ AND TABLE_NAME NOT IN "
                 "(SELECT TABLE_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = $)",
                 literal);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GError *failure = NULL;
    if (!db_fetch_column(db, select, names, &failure))
        return object_catalog_note_refusal(db, catalog, OBJECT_VIEW, failure, error);
    for (guint i = 0; i < names->len; i++)
        if (mysql_grants_allow(grants, (const char *const[]){"SELECT", NULL}, schema, names->pdata[i]))
            object_catalog_add(catalog, OBJECT_VIEW, schema, NULL, names->pdata[i])->fault = FAULT_INVALID_VIEW;
    return true;
}
