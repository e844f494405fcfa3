#include "checks/db/sqlite/objects.h"

#define USER_TABLES "m.type = 'table' AND m.name NOT LIKE 'sqlite!_%' ESCAPE '!'"

/* The pragmas fail on a virtual table whose module is not loaded. It can have no constraint. */
#define STORED_TABLES "(SELECT name FROM sqlite_master m WHERE " USER_TABLES " AND m.rootpage > 0 LIMIT -1) m"

static const struct {
    ObjectKind kind;
    const char *select;
    const DbObjectField *fields;
} lists[] = {
    /* The only primary key that has no index is the INTEGER PRIMARY KEY, which names the rowid. */
    {OBJECT_SEQUENCE,
     "SELECT 'main', m.name, c.name, c.name FROM " STORED_TABLES ", pragma_table_info(m.name) c WHERE c.pk = 1 AND "
     "NOT EXISTS (SELECT 1 FROM pragma_index_list(m.name) WHERE origin = 'pk')",
     (const DbObjectField[]){OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_NAME, OBJECT_COLUMN, OBJECT_END}},
    {OBJECT_PRIMARY_KEY,
     "SELECT 'main', m.name, 'PRIMARY', c.name FROM " STORED_TABLES ", pragma_table_info(m.name) c WHERE c.pk > 0 "
     "ORDER BY c.pk",
     (const DbObjectField[]){OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_NAME, OBJECT_COLUMN, OBJECT_END}},
    {OBJECT_UNIQUE,
     "SELECT 'main', m.name, l.name, c.name, CASE WHEN l.partial OR c.name IS NULL THEN "
     "(SELECT sql FROM sqlite_master WHERE type = 'index' AND name = l.name) END FROM " STORED_TABLES
     ", pragma_index_list(m.name) l, pragma_index_info(l.name) c WHERE l.\"unique\" AND l.origin <> 'pk' "
     "ORDER BY l.name, c.seqno",
     (const DbObjectField[]){OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_NAME, OBJECT_COLUMN, OBJECT_DEFINITION, OBJECT_END}},
    /* A key may spell its parent in any case, and leave out the columns of a primary key. It has no name. */
    {OBJECT_FOREIGN_KEY,
     "SELECT 'main', m.name, k.id, (SELECT group_concat(\"from\", ', ') FROM pragma_foreign_key_list(m.name) "
     "WHERE id = k.id), k.\"from\", 'main', coalesce(p.name, k.\"table\"), "
     "coalesce(k.\"to\", (SELECT name FROM pragma_table_info(p.name) WHERE pk = k.seq + 1), 'rowid'), k.on_update, "
     "k.on_delete FROM " STORED_TABLES " JOIN pragma_foreign_key_list(m.name) k LEFT JOIN sqlite_master p ON "
     "p.type = 'table' AND p.name = k.\"table\" COLLATE NOCASE ORDER BY k.id DESC, k.seq",
     (const DbObjectField[]){OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_ID, OBJECT_NAME, OBJECT_COLUMN, OBJECT_PARENT_SCHEMA,
                             OBJECT_PARENT, OBJECT_PARENT_COLUMN, OBJECT_ON_UPDATE, OBJECT_ON_DELETE, OBJECT_END}},
    {OBJECT_VIEW, "SELECT 'main', name, sql FROM sqlite_master WHERE type = 'view' ORDER BY name",
     (const DbObjectField[]){OBJECT_SCHEMA, OBJECT_NAME, OBJECT_DEFINITION, OBJECT_END}},
    {OBJECT_TRIGGER,
     "SELECT 'main', m.name, g.name, g.sql FROM sqlite_master g JOIN sqlite_master m ON m.type IN ('table', 'view') "
     "AND m.name = g.tbl_name COLLATE NOCASE WHERE g.type = 'trigger' ORDER BY g.name",
     (const DbObjectField[]){OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_NAME, OBJECT_DEFINITION, OBJECT_END}},
};

/* Checks are only in the text of CREATE TABLE. One with no name goes by its place. */
static void add_checks(ObjectCatalog *catalog, const char *table, const char *sql)
{
    g_autoptr(GArray) lexemes = sql_lex(sql, SYNTAX_SQLITE);
    guint count = 0;
    for (guint i = 2; i < lexemes->len; i++) {
        if (!lexeme_is(lexemes, i, "check") || !lexeme_is(lexemes, i + 1, "("))
            continue;
        const guint close = lexeme_closing(lexemes, i + 1);
        const size_t start = lexeme_at(lexemes, i + 1)->end;
        const size_t end = close < lexemes->len ? lexeme_at(lexemes, close)->start : strlen(sql);
        g_autofree char *id = g_strdup_printf("#%u", ++count);
        DbObject *check = object_catalog_add(catalog, OBJECT_CHECK, "main", table, id);
        check->text[OBJECT_DEFINITION] = g_strndup(sql + start, end - start);
        if (lexeme_is(lexemes, i - 2, "constraint"))
            db_object_set(check, OBJECT_NAME, lexeme_at(lexemes, i - 1)->text);
        i = close;
    }
}

static bool read_tables(Db *db, ObjectCatalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) rows = db_fetch_text(
        db, "SELECT name, CASE WHEN rootpage > 0 THEN sql END FROM sqlite_master WHERE type IN ('table', 'view')", 2,
        error);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        object_catalog_add_owner(catalog, "main", db_cell(rows, i, 0));
        if (db_cell(rows, i, 1) != NULL)
            add_checks(catalog, db_cell(rows, i, 0), db_cell(rows, i, 1));
    }
    return rows != NULL;
}

/* Leaves of CREATE UNIQUE INDEX what follows the table's name. */
static void cut_index_head(DbObject *index)
{
    const char *sql = index->text[OBJECT_DEFINITION];
    g_autoptr(GArray) lexemes = sql_lex(sql, SYNTAX_SQLITE);
    guint open = 0;
    while (open < lexemes->len && !lexeme_is(lexemes, open, "("))
        open++;
    if (open < lexemes->len)
        db_object_set(index, OBJECT_DEFINITION, sql + lexeme_at(lexemes, open)->start);
}

static bool read_objects(Db *db, G_GNUC_UNUSED const GPtrArray *tables, ObjectCatalog *catalog, GError **error)
{
    catalog->syntax = SYNTAX_SQLITE;
    g_ptr_array_add(catalog->own_schemas, g_strdup("main"));
    if (!read_tables(db, catalog, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (!object_catalog_load(db, catalog, lists[i].kind, lists[i].select, lists[i].fields, error))
            return false;
    for (guint i = 0; i < catalog->objects->len; i++) {
        DbObject *object = catalog->objects->pdata[i];
        if (object->kind == OBJECT_UNIQUE && object->text[OBJECT_DEFINITION] != NULL)
            cut_index_head(object);
    }
    return true;
}

/* Even with AUTOINCREMENT, and whatever sqlite_sequence holds, a new rowid is above the highest. */
const ObjectReader sqlite_objects = {.read = read_objects};
