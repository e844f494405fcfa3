#include "checks/db/mysql/grants.h"

#include "checks/db/sql_lexer.h"

typedef struct {
    bool revokes;          /* MySQL's partial revoke, which takes a schema out of a grant on all */
    GPtrArray *privileges; /* strings */
    char *schema;          /* NULL for all. Without a table, it is a pattern as for LIKE */
    char *table;           /* NULL for all */
} Grant;

static void grant_free(Grant *grant)
{
    g_ptr_array_unref(grant->privileges);
    g_free(grant->schema);
    g_free(grant->table);
    g_free(grant);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grant, grant_free)

/* Returns the place of ON. */
static guint read_privileges(const GArray *lexemes, GPtrArray *privileges)
{
    g_autoptr(GString) words = g_string_new(NULL);
    guint place = 1;
    for (; place < lexemes->len; place++) {
        if (lexeme_is(lexemes, place, "(")) {
            place = lexeme_closing(lexemes, place);
            g_string_truncate(words, 0);
        } else if (lexeme_is(lexemes, place, ",") || lexeme_is(lexemes, place, "on")) {
            g_ptr_array_add(privileges, g_ascii_strup(words->str, -1));
            g_string_truncate(words, 0);
        } else {
            g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "", lexeme_at(lexemes, place)->text);
        }
        if (lexeme_is(lexemes, place, "on"))
            break;
    }
    return place;
}

static char *name_unless_all(const GArray *lexemes, guint place)
{
    return lexeme_is(lexemes, place, "*") ? NULL : g_strdup(lexeme_at(lexemes, place)->text);
}

static Grant *parse_line(const char *line)
{
    g_autoptr(GArray) lexemes = sql_lex(line, SYNTAX_MYSQL);
    g_autoptr(Grant) grant = g_new(Grant, 1);
    *grant = (Grant){.revokes = lexeme_is(lexemes, 0, "revoke"), .privileges = g_ptr_array_new_with_free_func(g_free)};
    const guint on = read_privileges(lexemes, grant->privileges);
    if (on + 3 >= lexemes->len || !lexeme_is(lexemes, on + 2, "."))
        return NULL;
    grant->schema = name_unless_all(lexemes, on + 1);
    grant->table = name_unless_all(lexemes, on + 3);
    return g_steal_pointer(&grant);
}

GPtrArray *mysql_grants_parse(const GPtrArray *lines)
{
    GPtrArray *grants = g_ptr_array_new_with_free_func((GDestroyNotify)grant_free);
    for (guint i = 0; i < lines->len; i++) {
        Grant *grant = lines->pdata[i] != NULL ? parse_line(lines->pdata[i]) : NULL;
        if (grant != NULL)
            g_ptr_array_add(grants, grant);
    }
    return grants;
}

static bool names_any(const Grant *grant, const char *const *privileges)
{
    for (guint i = 0; i < grant->privileges->len; i++)
        if (g_strv_contains(privileges, grant->privileges->pdata[i]) ||
            g_str_equal(grant->privileges->pdata[i], "ALL PRIVILEGES"))
            return true;
    return false;
}

typedef enum { COVERS_NOT, COVERS_BY_PATTERN, COVERS_BY_NAME } SchemaCover;

static SchemaCover cover_of(const char *pattern, const char *schema)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = pattern; *at != '\0'; at++) {
        const bool escaped = *at == '\\' && at[1] != '\0';
        at += escaped;
        g_string_append_c(name, *at);
        /* What is a wildcard only to GLib must match nothing. */
        const bool is_glob_wildcard = *at == '*' || *at == '?';
        g_string_append_c(glob, is_glob_wildcard ? '\n' : escaped ? *at : *at == '%' ? '*' : *at == '_' ? '?' : *at);
    }
    if (g_str_equal(name->str, schema))
        return COVERS_BY_NAME;
    return g_pattern_match_simple(glob->str, schema) ? COVERS_BY_PATTERN : COVERS_NOT;
}

/* Of several grants whose patterns fit a schema, the server takes one alone: the one that names it, if any does. */
static bool allowed_on_schema(const GPtrArray *grants, const char *const *privileges, const char *schema)
{
    guint fitting[COVERS_BY_NAME + 1] = {0};
    guint allowing[COVERS_BY_NAME + 1] = {0};
    for (guint i = 0; i < grants->len; i++) {
        const Grant *grant = grants->pdata[i];
        if (grant->revokes || grant->schema == NULL || grant->table != NULL)
            continue;
        const SchemaCover cover = cover_of(grant->schema, schema);
        fitting[cover]++;
        allowing[cover] += names_any(grant, privileges);
    }
    if (fitting[COVERS_BY_NAME] > 0)
        return allowing[COVERS_BY_NAME] > 0;
    return fitting[COVERS_BY_PATTERN] > 0 && allowing[COVERS_BY_PATTERN] == fitting[COVERS_BY_PATTERN];
}

bool mysql_grants_allow(const GPtrArray *grants, const char *const *privileges, const char *schema, const char *table)
{
    bool everywhere = false;
    bool revoked = false;
    for (guint i = 0; i < grants->len; i++) {
        const Grant *grant = grants->pdata[i];
        const bool here = g_strcmp0(grant->schema, schema) == 0;
        if (grant->table != NULL && !(here && g_strcmp0(grant->table, table) == 0))
            continue;
        if (!names_any(grant, privileges))
            continue;
        if (grant->table != NULL)
            return true;
        revoked = revoked || (grant->revokes && here);
        everywhere = everywhere || grant->schema == NULL;
    }
    return (everywhere && !revoked) || (schema != NULL && allowed_on_schema(grants, privileges, schema));
}
