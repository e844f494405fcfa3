#include "checks/db/generic.h"

bool generic_ignore_refusal(Db *db, GError *failure, GError **error)
{
    if (!failure)
        return true;
    if (!error_is_refusal(failure)) {
        g_propagate_error(error, failure);
        return false;
    }
    g_info("%s: going on after a refusal: %s", db->spec->name, failure->message);
    g_error_free(failure);
    db->broken = false;
    return true;
}

bool generic_try_each(Db *db, const char *const *statements, GError **error)
{
    for (; *statements; statements++) {
        GError *failure = NULL;
        if (db_execute(db, *statements, &failure))
            continue;
        if (!generic_ignore_refusal(db, failure, error))
            return false;
    }
    return true;
}

bool generic_find_hidden_columns(Db *db, DbTable *table, GError **error)
{
    g_autofree char *name = sql_table(db->dialect, table->schema, table->name);
    g_autofree char *select = sql_fill("SELECT * FROM $ WHERE 1 = 0", name);
    GError *failure = NULL;
    table->hides_columns = !db_execute(db, select, &failure);
    return generic_ignore_refusal(db, failure, error);
}
