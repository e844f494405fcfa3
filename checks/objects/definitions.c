#include "checks/objects/definitions.h"

#include <string.h>

GHashTable *name_map_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void name_map_add(GHashTable *map, const char *source, const char *target)
{
    g_hash_table_insert(map, g_ascii_strdown(source, -1), g_ascii_strdown(target, -1));
}

static const char *name_map_find(GHashTable *map, const char *source)
{
    g_autofree char *key = g_ascii_strdown(source, -1);
    return map != NULL ? g_hash_table_lookup(map, key) : NULL;
}

/* The number of lexemes in a cast to text or varchar, or to an array of them, that begins here. */
static guint text_cast_length(const GArray *lexemes, guint place)
{
    if (!lexeme_is(lexemes, place, "::"))
        return 0;
    const bool is_varchar = lexeme_is(lexemes, place + 1, "character") && lexeme_is(lexemes, place + 2, "varying");
    const guint length = is_varchar ? 3 : lexeme_is(lexemes, place + 1, "text") ? 2 : 0;
    if (length == 0 || lexeme_is(lexemes, place + length, "("))
        return 0;
    return lexeme_is(lexemes, place + length, "[") && lexeme_is(lexemes, place + length + 1, "]") ? length + 2 : length;
}

/* An alias that the server would give by itself. */
static bool is_default_alias(const GArray *lexemes, guint place)
{
    if (place == 0 || !lexeme_is(lexemes, place, "as") || !lexeme_is_name(lexemes, place + 1))
        return false;
    const char *alias = lexeme_at(lexemes, place + 1)->text;
    const bool follows_cast = place > 1 && lexeme_is(lexemes, place - 2, "::");
    return g_str_equal(alias, "?column?") ||
           (follows_cast && g_str_equal(alias, lexeme_at(lexemes, place - 1)->text)) ||
           (g_str_equal(alias, "varchar") && lexeme_is(lexemes, place - 1, "varying"));
}

/*
 * How many lexemes from here on mean nothing. A dump and restore alone makes PostgreSQL move the casts of a list of
 * strings, and name the columns of a UNION. MySQL marks each string with the character set of whoever created it.
 */
static guint noise_length(const GArray *lexemes, guint place, const Lexeme *before, SqlSyntax syntax)
{
    const Lexeme *lexeme = lexeme_at(lexemes, place);
    const Lexeme *next = place + 1 < lexemes->len ? lexeme_at(lexemes, place + 1) : NULL;
    if (next == NULL)
        return lexeme_is(lexemes, place, ";");
    if (syntax != SYNTAX_POSTGRESQL)
        return lexeme->kind == LEXEME_WORD && lexeme->text[0] == '_' && !g_str_equal(lexeme->text, "_binary") &&
               next->kind == LEXEME_STRING && next->start == lexeme->end;
    if (is_default_alias(lexemes, place))
        return 2;
    const bool follows_strings = before != NULL && (before->kind == LEXEME_STRING || g_str_equal(before->text, "]"));
    return follows_strings ? text_cast_length(lexemes, place) : 0;
}

typedef struct {
    guint place;
    bool begins_from; /* only other parentheses lie between FROM and it, and it is not a subquery's */
    bool has_join;
} OpenParenthesis;

/*
 * A flag for each lexeme: whether it is a parenthesis around the first joins of a FROM. Joins group that way in any
 * case, and MariaDB prints these only once a view has been dumped and restored.
 */
static bool *find_join_parentheses(const GArray *lexemes)
{
    bool *needless = g_new0(bool, lexemes->len + 1);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenParenthesis));
    for (guint place = 1; place < lexemes->len; place++) {
        OpenParenthesis *inner = open->len > 0 ? &g_array_index(open, OpenParenthesis, open->len - 1) : NULL;
        if (lexeme_is(lexemes, place, "(")) {
            const bool is_first = lexeme_is(lexemes, place - 1, "from") ||
                                  (inner != NULL && inner->begins_from && inner->place == place - 1);
            const bool is_query = lexeme_is(lexemes, place + 1, "select") || lexeme_is(lexemes, place + 1, "with");
            const OpenParenthesis opened = {.place = place, .begins_from = is_first && !is_query};
            g_array_append_val(open, opened);
        } else if (inner != NULL && lexeme_is(lexemes, place, "join")) {
            inner->has_join = true;
        } else if (inner != NULL && lexeme_is(lexemes, place, ")")) {
            needless[inner->place] = needless[place] = inner->begins_from && inner->has_join;
            g_array_set_size(open, open->len - 1);
        }
    }
    return needless;
}

/* The result borrows its texts. */
static GArray *without_noise(const GArray *lexemes, SqlSyntax syntax)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Lexeme));
    g_autofree bool *groups_joins = find_join_parentheses(lexemes);
    for (guint place = 0; place < lexemes->len;) {
        const guint noise = noise_length(lexemes, place, kept->len > 0 ? lexeme_at(kept, kept->len - 1) : NULL, syntax);
        if (noise == 0 && !groups_joins[place])
            g_array_append_vals(kept, lexeme_at(lexemes, place), 1);
        place += MAX(noise, 1);
    }
    return kept;
}

static GArray *without_grouping(const GArray *lexemes)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Lexeme));
    for (guint place = 0; place < lexemes->len; place++) {
        if (lexeme_is(lexemes, place, "::"))
            place += MAX(text_cast_length(lexemes, place), 2) - 1;
        else if (!lexeme_is(lexemes, place, "(") && !lexeme_is(lexemes, place, ")"))
            g_array_append_vals(kept, lexeme_at(lexemes, place), 1);
    }
    return kept;
}

/* A place in each side's lexemes. */
typedef struct {
    const DefinitionContext *context;
    const GArray *lexemes[SIDES];
    guint place[SIDES];
} DefinitionWalk;

static const Lexeme *current(const DefinitionWalk *walk, Side side)
{
    return lexeme_at(walk->lexemes[side], walk->place[side]);
}

static bool at_qualifier(const DefinitionWalk *walk, Side side)
{
    return lexeme_is_name(walk->lexemes[side], walk->place[side]) &&
           lexeme_is(walk->lexemes[side], walk->place[side] + 1, ".") &&
           walk->place[side] + 2 < walk->lexemes[side]->len;
}

static bool at_own_schema(const DefinitionWalk *walk, Side side)
{
    return at_qualifier(walk, side) && g_ascii_strcasecmp(current(walk, side)->text, walk->context->schema[side]) == 0;
}

/* The target names a table in the source's schema, although its own copy of that table is elsewhere. */
static bool points_back(const DefinitionWalk *walk)
{
    return at_own_schema(walk, SOURCE) && !at_own_schema(walk, TARGET) &&
           name_map_find(walk->context->tables, lexeme_at(walk->lexemes[SOURCE], walk->place[SOURCE] + 2)->text) !=
               NULL;
}

static bool is_renamed(GHashTable *map, const char *source, const char *target)
{
    const char *copy = name_map_find(map, source);
    return copy != NULL && g_ascii_strcasecmp(copy, target) == 0;
}

/* MySQL has given utf8 a new name. */
static const char *plain_word(const Lexeme *lexeme)
{
    return lexeme->kind == LEXEME_WORD && g_str_equal(lexeme->text, "utf8mb3") ? "utf8" : lexeme->text;
}

/* SQLite takes a quoted name that is no column for a string, so between two quoted names the case counts there too. */
static bool same_lexeme(const DefinitionWalk *walk)
{
    const Lexeme *source = current(walk, SOURCE);
    const Lexeme *target = current(walk, TARGET);
    if (!lexeme_is_name(walk->lexemes[SOURCE], walk->place[SOURCE]) ||
        !lexeme_is_name(walk->lexemes[TARGET], walk->place[TARGET]))
        return source->kind == target->kind && g_str_equal(source->text, target->text);
    const SqlSyntax syntax = walk->context->syntax[SOURCE];
    const bool both_quoted = source->kind == LEXEME_QUOTED_NAME && target->kind == LEXEME_QUOTED_NAME;
    const bool by_case = syntax == SYNTAX_POSTGRESQL || (syntax == SYNTAX_SQLITE && both_quoted);
    return (by_case ? strcmp : g_ascii_strcasecmp)(plain_word(source), plain_word(target)) == 0 ||
           is_renamed(walk->context->tables, source->text, target->text) ||
           is_renamed(walk->context->other_names, source->text, target->text);
}

/* From version 16, PostgreSQL does not print a column's table where there is only one. */
static void skip_qualifiers(DefinitionWalk *walk)
{
    const bool own[SIDES] = {at_own_schema(walk, SOURCE), at_own_schema(walk, TARGET)};
    const bool qualified[SIDES] = {at_qualifier(walk, SOURCE), at_qualifier(walk, TARGET)};
    const bool optional = walk->context->printed_by_two_versions && walk->context->syntax[SOURCE] == SYNTAX_POSTGRESQL;
    for (Side side = SOURCE; side < SIDES; side++) {
        const Side other = side == SOURCE ? TARGET : SOURCE;
        if ((own[side] && own[other]) || (qualified[side] && !qualified[other] && (own[side] || optional)))
            walk->place[side] += 2;
    }
}

static bool same_lexemes(const GArray *source, const GArray *target, const DefinitionContext *context)
{
    DefinitionWalk walk = {.context = context, .lexemes = {source, target}};
    while (walk.place[SOURCE] < source->len && walk.place[TARGET] < target->len) {
        skip_qualifiers(&walk);
        if (!same_lexeme(&walk) || points_back(&walk))
            return false;
        walk.place[SOURCE]++;
        walk.place[TARGET]++;
    }
    return walk.place[SOURCE] == source->len && walk.place[TARGET] == target->len;
}

DefinitionLikeness definitions_compare(const char *source, const char *target, const DefinitionContext *context)
{
    g_autoptr(GArray) source_lexemes = sql_lex(source, context->syntax[SOURCE]);
    g_autoptr(GArray) target_lexemes = sql_lex(target, context->syntax[TARGET]);
    g_autoptr(GArray) source_kept = without_noise(source_lexemes, context->syntax[SOURCE]);
    g_autoptr(GArray) target_kept = without_noise(target_lexemes, context->syntax[TARGET]);
    if (same_lexemes(source_kept, target_kept, context))
        return DEFINITIONS_SAME;
    if (!context->printed_by_two_versions)
        return DEFINITIONS_DIFFER;
    g_autoptr(GArray) source_bare = without_grouping(source_kept);
    g_autoptr(GArray) target_bare = without_grouping(target_kept);
    return same_lexemes(source_bare, target_bare, context) ? DEFINITIONS_ALIKE : DEFINITIONS_DIFFER;
}
