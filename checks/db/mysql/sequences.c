#include "checks/db/mysql/sequences.h"

#include "checks/db/mysql/catalog.h"

static const char counters[] = "SELECT $, TABLE_NAME, COLUMN_NAME, COLUMN_NAME FROM information_schema.COLUMNS "
                               "WHERE TABLE_SCHEMA = $ AND EXTRA LIKE '%auto_increment%'";
static const DbObjectField counter_fields[] = {OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_NAME, OBJECT_COLUMN, OBJECT_END};

static const char sequences[] = "SELECT $, TABLE_NAME FROM information_schema.TABLES "
                                "WHERE TABLE_SCHEMA = $ AND TABLE_TYPE = 'SEQUENCE' ORDER BY 2";
static const DbObjectField sequence_fields[] = {OBJECT_SCHEMA, OBJECT_NAME, OBJECT_END};

static const char defaults[] = "SELECT $, TABLE_NAME, COLUMN_NAME, COLUMN_DEFAULT, NUMERIC_PRECISION "
                               "FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = $ AND "
                               "COLUMN_DEFAULT LIKE '%nextval(%'";
enum { CELL_SCHEMA, CELL_TABLE, CELL_COLUMN, CELL_DEFAULT, CELL_PRECISION, CELLS };

/* The server prints nextval(`schema`.`name`), which is six lexemes. */
static void add_default(ObjectCatalog *catalog, const GPtrArray *rows, guint row)
{
    const char *expression = db_cell(rows, row, CELL_DEFAULT);
    g_autoptr(GArray) lexemes = sql_lex(expression, SYNTAX_MARIADB);
    for (guint i = 0; i < lexemes->len; i++) {
        if (!lexeme_is(lexemes, i, "nextval") || !lexeme_is(lexemes, i + 3, ".") || !lexeme_is(lexemes, i + 5, ")"))
            continue;
        DbObject *use = object_catalog_add(catalog, OBJECT_SEQUENCE, db_cell(rows, row, CELL_SCHEMA),
                                           db_cell(rows, row, CELL_TABLE), db_cell(rows, row, CELL_COLUMN));
        g_ptr_array_add(use->columns, g_strdup(db_cell(rows, row, CELL_COLUMN)));
        db_object_set(use, OBJECT_PARENT_SCHEMA, lexeme_at(lexemes, i + 2)->text);
        db_object_set(use, OBJECT_PARENT, lexeme_at(lexemes, i + 4)->text);
        db_object_set(use, OBJECT_NAME, use->text[OBJECT_PARENT]);
        if (lexemes->len > 6 || db_cell(rows, row, CELL_PRECISION) == NULL)
            db_object_set(use, OBJECT_DEFINITION, expression);
        return;
    }
}

bool mysql_list_sequences(Db *db, const char *schema, ObjectCatalog *catalog, GError **error)
{
    g_autofree char *of_counters = sql_fill(counters, schema);
    if (!object_catalog_load(db, catalog, OBJECT_SEQUENCE, of_counters, counter_fields, error))
        return false;
    if (catalog->syntax != SYNTAX_MARIADB)
        return true;
    g_autofree char *of_sequences = sql_fill(sequences, schema);
    if (!object_catalog_load(db, catalog, OBJECT_SEQUENCE, of_sequences, sequence_fields, error))
        return false;
    g_autofree char *of_defaults = sql_fill(defaults, schema);
    GError *failure = NULL;
    g_autoptr(GPtrArray) rows = db_fetch_text(db, of_defaults, CELLS, &failure);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        add_default(catalog, rows, i);
    return object_catalog_note_refusal(db, catalog, OBJECT_SEQUENCE, failure, error);
}

static bool is_counter(const DbObject *sequence)
{
    return sequence->text[OBJECT_TABLE] != NULL && sequence->text[OBJECT_PARENT] == NULL;
}

static char *sequence_name(const Dialect *dialect, const DbObject *sequence)
{
    const bool of_column = sequence->text[OBJECT_TABLE] != NULL;
    return sql_table(dialect, sequence->text[of_column ? OBJECT_PARENT_SCHEMA : OBJECT_SCHEMA],
                     sequence->text[OBJECT_NAME]);
}

/* The session has turned off MySQL's cache of AUTO_INCREMENT. A column that begins no index is numbered by group. */
static bool read_counter(Db *db, const DbObject *counter, SequenceState *state, GError **error)
{
    const DbTable table = {.schema = counter->text[OBJECT_SCHEMA], .name = counter->text[OBJECT_TABLE]};
    g_autofree char *condition = mysql_catalog_condition(db, &table);
    g_autofree char *column = sql_string(db->dialect, counter->columns->pdata[0]);
    g_autofree char *select =
        g_strdup_printf("SELECT AUTO_INCREMENT FROM information_schema.TABLES WHERE %s AND EXISTS (SELECT 1 FROM "
                        "information_schema.STATISTICS WHERE %s AND COLUMN_NAME = %s AND SEQ_IN_INDEX = 1)",
                        condition, condition, column);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    if (rows != NULL && rows->len == 1)
        *state = (SequenceState){.stored = g_strdup(db_cell(rows, 0, 0)), .is_next = true, .increment = g_strdup("1")};
    return rows != NULL;
}

/* The server fills its cache only to give out the first value in it. */
bool mysql_read_sequence(Db *db, const DbObject *sequence, SequenceState *state, GError **error)
{
    if (is_counter(sequence))
        return read_counter(db, sequence, state, error);
    g_autofree char *name = sequence_name(db->dialect, sequence);
    g_autofree char *select =
        sql_fill("SELECT next_not_cached_value, IF(increment = 0, @@auto_increment_increment, increment), "
                 "minimum_value, maximum_value, cycle_option + 0, "
                 "GREATEST(cache_size, 1) - 1, next_not_cached_value = start_value FROM $",
                 name);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 7, error);
    if (rows == NULL && db->access_denied)
        return FAIL_WITHIN(error, "it needs GRANT SELECT ON %s: ", name);
    if (rows != NULL && rows->len == 1)
        *state = (SequenceState){.stored = g_strdup(db_cell(rows, 0, 0)),
                                 .is_next = true,
                                 .increment = g_strdup(db_cell(rows, 0, 1)),
                                 .minimum = g_strdup(db_cell(rows, 0, 2)),
                                 .maximum = g_strdup(db_cell(rows, 0, 3)),
                                 .cycles = db_cell_number(rows, 0, 4, 0) != 0,
                                 .cached = g_strdup(db_cell(rows, 0, 5)),
                                 .is_unused = db_cell_number(rows, 0, 6, 0) != 0};
    return rows != NULL;
}

/* Neither statement can move it back below a value that is in use. */
char *mysql_restart_sequence(const ObjectCatalog *catalog, const DbObject *sequence, const SequenceRestart *restart)
{
    if (restart->next_value == NULL)
        return NULL;
    if (is_counter(sequence)) {
        g_autofree char *table =
            sql_table(catalog->dialect, sequence->text[OBJECT_SCHEMA], sequence->text[OBJECT_TABLE]);
        return g_strdup_printf("ALTER TABLE %s AUTO_INCREMENT = %s;", table, restart->next_value);
    }
    g_autofree char *name = sequence_name(catalog->dialect, sequence);
    return g_strdup_printf("SELECT SETVAL(%s, %s, 0);", name, restart->next_value);
}
