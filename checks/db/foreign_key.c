#include "checks/db/foreign_key.h"

/* Each table has three cells: its schema, its name and a column. */
enum { CELL_SCHEMA, CELL_TABLE, CELL_COLUMN };
enum { CELL_ID, CELL_CHILD, CELL_PARENT = CELL_CHILD + 3, CELL_ENFORCED = CELL_PARENT + 3, CELL_EXACT_TEXT, CELLS };

static DbTableColumns read_table(const GPtrArray *rows, guint row, guint first_cell)
{
    return (DbTableColumns){.schema = g_strdup(db_cell(rows, row, first_cell + CELL_SCHEMA)),
                            .table = g_strdup(db_cell(rows, row, first_cell + CELL_TABLE)),
                            .columns = g_ptr_array_new_with_free_func(g_free)};
}

static void table_columns_clear(DbTableColumns *table)
{
    g_free(table->schema);
    g_free(table->table);
    g_ptr_array_unref(table->columns);
}

static void foreign_key_free(gpointer data)
{
    DbForeignKey *key = data;
    table_columns_clear(&key->child);
    table_columns_clear(&key->parent);
    g_free(key);
}

GPtrArray *db_foreign_keys(Db *db, GError **error)
{
    const char *select = db->dialect->all_foreign_keys;
    g_autoptr(GPtrArray) rows = select != NULL ? db_fetch_text(db, select, CELLS, error) : g_ptr_array_new();
    if (rows == NULL)
        return NULL;
    GPtrArray *keys = g_ptr_array_new_with_free_func(foreign_key_free);
    DbForeignKey *key = NULL;
    for (guint i = 0; i < rows->len; i++) {
        if (key == NULL || g_strcmp0(db_cell(rows, i, CELL_ID), db_cell(rows, i - 1, CELL_ID)) != 0) {
            key = g_new(DbForeignKey, 1);
            *key = (DbForeignKey){.child = read_table(rows, i, CELL_CHILD),
                                  .parent = read_table(rows, i, CELL_PARENT),
                                  .enforced = db_cell_number(rows, i, CELL_ENFORCED, 0) != 0,
                                  .exact_text = true};
            g_ptr_array_add(keys, key);
        }
        g_ptr_array_add(key->child.columns, g_strdup(db_cell(rows, i, CELL_CHILD + CELL_COLUMN)));
        g_ptr_array_add(key->parent.columns, g_strdup(db_cell(rows, i, CELL_PARENT + CELL_COLUMN)));
        key->exact_text = key->exact_text && db_cell_number(rows, i, CELL_EXACT_TEXT, 0) != 0;
    }
    return keys;
}
