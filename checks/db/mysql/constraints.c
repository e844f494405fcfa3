#include "checks/db/mysql/constraints.h"

#include "checks/db/mysql/labels.h"

/* No text is taken to match exactly: even the _bin collations ignore trailing spaces. */
const char mysql_all_foreign_keys[] =
    "SELECT CONCAT(TABLE_NAME, ' ', CONSTRAINT_NAME), NULL, TABLE_NAME, COLUMN_NAME, "
    "NULLIF(REFERENCED_TABLE_SCHEMA, TABLE_SCHEMA), REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME, 1, 0 "
    "FROM information_schema.KEY_COLUMN_USAGE WHERE TABLE_SCHEMA = DATABASE() AND REFERENCED_TABLE_NAME IS NOT NULL "
    "ORDER BY HEX(TABLE_NAME), HEX(CONSTRAINT_NAME), ORDINAL_POSITION";

bool mysql_list_enum_labels(G_GNUC_UNUSED Db *db, const DbType *type, GPtrArray *labels, GError **error)
{
    if (!g_str_has_prefix(type->name, "enum("))
        return true;
    GPtrArray *found = mysql_labels(type, error);
    if (found == NULL)
        return false;
    g_ptr_array_extend_and_steal(labels, found);
    return true;
}
