#include "common/names.h"

#include <stdint.h>

typedef enum { MATCH_EXACT, MATCH_ANY_CASE, MATCH_NO_UNDERSCORES, MATCH_KINDS } NameStrictness;

enum { MAX_SUGGESTED_LENGTH = 128, ASCII_LOWER_CASE = 0x20 };

/* The next character in lower case, or 0. A byte that is not UTF-8 stands for itself. */
static gunichar next_folded(const char **at, bool skip_underscores)
{
    while (skip_underscores && **at == '_')
        (*at)++;
    const gunichar character = g_utf8_get_char_validated(*at, -1);
    if (**at == '\0' || !g_unichar_validate(character))
        return **at == '\0' ? 0 : (uint8_t) * (*at)++;
    *at = g_utf8_next_char(*at);
    return g_unichar_tolower(character);
}

static inline bool is_ascii_sign(char byte)
{
    return byte != '\0' && (uint8_t)byte < 0x80 && !g_ascii_isalnum(byte);
}

bool names_plainly_differ(const char *first, const char *second)
{
    for (;; first++, second++) {
        while (*first == *second && *first != '\0') {
            first++;
            second++;
        }
        while (is_ascii_sign(*first))
            first++;
        while (is_ascii_sign(*second))
            second++;
        if (!g_ascii_isalnum(*first) || !g_ascii_isalnum(*second))
            return false;
        if ((*first | ASCII_LOWER_CASE) != (*second | ASCII_LOWER_CASE))
            return true;
    }
}

static bool same_name(const char *a, const char *b, NameStrictness strictness)
{
    if (strictness == MATCH_EXACT)
        return strcmp(a, b) == 0;
    if (names_plainly_differ(a, b))
        return false;
    const bool skip = strictness == MATCH_NO_UNDERSCORES;
    for (gunichar character = next_folded(&a, skip); character == next_folded(&b, skip);
         character = next_folded(&a, skip))
        if (character == 0)
            return true;
    return false;
}

bool names_find(const GPtrArray *names, const char *wanted, const char **found, GError **error)
{
    *found = NULL;
    for (NameStrictness strictness = MATCH_EXACT; strictness < MATCH_KINDS && *found == NULL; strictness++) {
        for (guint i = 0; i < names->len; i++) {
            const char *name = names->pdata[i];
            if (!same_name(name, wanted, strictness))
                continue;
            if (*found != NULL)
                return FAIL(error, ERROR_USAGE, "'%s' could mean '%s' or '%s'; name one of them exactly", wanted,
                            *found, name);
            *found = name;
        }
    }
    return true;
}

static char *fold(const char *name, bool skip_underscores)
{
    GString *folded = g_string_new(NULL);
    for (gunichar character = 0; (character = next_folded(&name, skip_underscores)) != 0;)
        g_string_append_unichar(folded, character);
    return g_string_free(folded, FALSE);
}

char *name_fold(const char *name)
{
    return fold(name, true);
}

bool name_equal_any_case(const char *first, const char *second)
{
    return same_name(first, second, MATCH_ANY_CASE);
}

bool name_equal_without_underscores(const char *first, const char *second)
{
    return same_name(first, second, MATCH_NO_UNDERSCORES);
}

bool name_is_glob(const char *pattern)
{
    bool quoted = false;
    for (const char *at = pattern; *at != '\0'; at++) {
        quoted ^= *at == '"';
        if (!quoted && (*at == '*' || *at == '?'))
            return true;
    }
    return false;
}

bool name_matches(const char *glob, const char *name)
{
    if (strpbrk(glob, "*?") == NULL)
        return same_name(glob, name, MATCH_ANY_CASE);
    g_autofree char *folded_glob = fold(glob, false);
    g_autofree char *folded_name = fold(name, false);
    return g_pattern_match_simple(folded_glob, folded_name);
}

bool name_matches_any(char *const *globs, const char *name)
{
    for (; globs != NULL && *globs != NULL; globs++)
        if (name_matches(*globs, name))
            return true;
    return false;
}

/* Levenshtein distance, where swapping two adjacent bytes also counts as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);
    if (MAX(a_length, b_length) > MAX_SUGGESTED_LENGTH)
        return SIZE_MAX;
    uint8_t cost[MAX_SUGGESTED_LENGTH + 1][MAX_SUGGESTED_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)(i + j);
            if (i > 0 && j > 0)
                least = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a_length][b_length];
}

const char *names_nearest(const GPtrArray *names, const char *wanted)
{
    g_autofree char *folded_wanted = name_fold(wanted);
    const char *nearest = NULL;
    size_t least = strlen(folded_wanted) / 3 + 2;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *folded = name_fold(names->pdata[i]);
        const size_t distance = edit_distance(folded_wanted, folded);
        if (distance < least && distance < strlen(folded)) {
            least = distance;
            nearest = names->pdata[i];
        }
    }
    return nearest;
}

/* Reads to the end, or with `to_dot` to the first dot outside quotes. */
static char *take_part(const char **at, bool to_dot)
{
    GString *part = g_string_new(NULL);
    bool quoted = **at == '"';
    for (*at += quoted; **at != '\0' && (quoted || !to_dot || **at != '.'); (*at)++) {
        if (quoted && **at == '"' && (*at)[1] != '"') {
            quoted = false;
            continue;
        }
        *at += quoted && **at == '"';
        g_string_append_c(part, **at);
    }
    return g_string_free(part, FALSE);
}

void name_split(const char *qualified, char **schema, char **name)
{
    *schema = NULL;
    *name = take_part(&qualified, true);
    if (*qualified == '.') {
        qualified++;
        *schema = *name;
        *name = take_part(&qualified, false);
    }
}

char *name_without_schema(const char *qualified)
{
    g_autofree char *schema = NULL;
    char *name = NULL;
    name_split(qualified, &schema, &name);
    return name;
}

char *name_quote_if_special(const char *name)
{
    if (strpbrk(name, ".\"*?") == NULL)
        return g_strdup(name);
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "\"", "\"\"", 0);
    return g_strconcat("\"", doubled->str, "\"", NULL);
}

char *name_qualify(const char *schema, const char *name)
{
    g_autofree char *quoted = name_quote_if_special(name);
    if (schema == NULL)
        return g_steal_pointer(&quoted);
    g_autofree char *quoted_schema = name_quote_if_special(schema);
    return g_strconcat(quoted_schema, ".", quoted, NULL);
}

int name_compare_indirect(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}
