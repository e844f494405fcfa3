#include "checks/db/mysql/constraints.h"

/* No text is taken to match exactly: even the _bin collations ignore trailing spaces. */
const char mysql_all_foreign_keys[] =
    "SELECT CONCAT(TABLE_NAME, ' ', CONSTRAINT_NAME), NULL, TABLE_NAME, COLUMN_NAME, "
    "NULLIF(REFERENCED_TABLE_SCHEMA, TABLE_SCHEMA), REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME, 1, 0 "
    "FROM information_schema.KEY_COLUMN_USAGE WHERE TABLE_SCHEMA = DATABASE() AND REFERENCED_TABLE_NAME IS NOT NULL "
    "ORDER BY HEX(TABLE_NAME), HEX(CONSTRAINT_NAME), ORDINAL_POSITION";

/* Reads 'label' and moves past it. NULL if there is none, or it has a NUL. */
static char *take_label(const char **text)
{
    if (**text != '\'')
        return NULL;
    g_autoptr(GString) label = g_string_new(NULL);
    for (const char *at = *text + 1; *at != '\0'; at++) {
        if (at[0] == '\'' && at[1] != '\'') {
            *text = at + 1;
            return g_strdup(label->str);
        }
        const bool is_escape = *at == '\\';
        at += is_escape || *at == '\'';
        if (*at == '\0' || (is_escape && *at == '0'))
            return NULL;
        if (is_escape && (*at == 'n' || *at == 'r'))
            g_string_append_c(label, *at == 'n' ? '\n' : '\r');
        else
            g_string_append_c(label, *at);
    }
    return NULL;
}

/* They are in the type's name: enum('a','it''s'). The catalog holds no character of four bytes, and gives ? for one. */
bool mysql_list_enum_labels(G_GNUC_UNUSED Db *db, const DbType *type, GPtrArray *labels, GError **error)
{
    if (!g_str_has_prefix(type->name, "enum("))
        return true;
    if (strchr(type->name, '?') != NULL)
        return FAIL(error, ERROR_USAGE, "the catalog shows a ? in a label, which may stand for another character");
    const char *at = type->name + strlen("enum");
    do {
        at++;
        char *label = take_label(&at);
        if (label == NULL)
            return FAIL(error, ERROR_USAGE, "a label is not text");
        g_ptr_array_add(labels, label);
    } while (*at == ',');
    return true;
}
