#include "checks/objects/object_columns.h"

static void add_once(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (gpointer)name);
}

/* Not a function, a table, a type or a collation. MySQL quotes every column. */
static bool may_name_column(const GArray *lexemes, guint place, SqlSyntax syntax)
{
    if (lexeme_is(lexemes, place + 1, "."))
        return false;
    if (syntax == SYNTAX_MYSQL || syntax == SYNTAX_MARIADB)
        return lexeme_at(lexemes, place)->kind == LEXEME_QUOTED_NAME;
    const bool is_type = place > 0 && (lexeme_is(lexemes, place - 1, "::") || lexeme_is(lexemes, place - 1, "as") ||
                                       lexeme_is(lexemes, place - 1, "collate"));
    const bool begins_blob = lexeme_is(lexemes, place, "x") && place + 1 < lexemes->len &&
                             lexeme_at(lexemes, place + 1)->kind == LEXEME_STRING;
    return lexeme_is_name(lexemes, place) && !is_type && !begins_blob && !lexeme_is(lexemes, place + 1, "(");
}

GPtrArray *object_columns(const Migration *migration, const TablePair *pair, Side side, const DbObject *object)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < object->columns->len; i++) {
        const DbColumn *column = table_pair_column(pair, side, object->columns->pdata[i]);
        add_once(names, column != NULL ? column->name : object->columns->pdata[i]);
    }
    const SqlSyntax syntax = migration->catalog[side]->syntax;
    if (object->text[OBJECT_DEFINITION] == NULL || (object->kind == OBJECT_CHECK && syntax == SYNTAX_POSTGRESQL))
        return names;
    g_autoptr(GArray) lexemes = sql_lex(object->text[OBJECT_DEFINITION], syntax);
    for (guint i = 0; i < lexemes->len && !lexeme_is(lexemes, i, "where"); i++) {
        const DbColumn *column =
            may_name_column(lexemes, i, syntax) ? table_pair_column(pair, side, lexeme_at(lexemes, i)->text) : NULL;
        if (column != NULL)
            add_once(names, column->name);
    }
    return names;
}

char *object_columns_text(const Migration *migration, const TablePair *pair, Side side, const DbObject *object)
{
    g_autoptr(GPtrArray) names = object_columns(migration, pair, side, object);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

bool object_columns_pair(const TablePair *pair, const GPtrArray *source, const GPtrArray *target)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    for (guint i = 0; i < source->len; i++) {
        const char *copy = table_pair_target_column(pair, source->pdata[i]);
        if (copy == NULL || !g_ptr_array_find_with_equal_func((GPtrArray *)target, copy, g_str_equal, NULL))
            return false;
        add_once(copies, copy);
    }
    return copies->len == target->len;
}

const DbColumn *object_json_column(const Migration *migration, const TablePair *pair, Side side, const DbObject *object)
{
    if (object->kind != OBJECT_CHECK || object->text[OBJECT_DEFINITION] == NULL)
        return NULL;
    g_autoptr(GArray) lexemes = sql_lex(object->text[OBJECT_DEFINITION], migration->catalog[side]->syntax);
    const bool is_whole = lexemes->len == 4 && lexeme_is(lexemes, 0, "json_valid") && lexeme_is_name(lexemes, 2);
    return is_whole ? table_pair_column(pair, side, lexeme_at(lexemes, 2)->text) : NULL;
}
