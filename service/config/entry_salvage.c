/* Any quote may be the stray one, so strings are not skipped: a setting is known by its place and its look. */
#include "service/config/entry_salvage.h"

#include "service/config/document.h"

#include <string.h>

enum { MAX_VALUE_BYTES = 1000 };

typedef struct {
    config_setting_t *list;
    config_setting_t *entry;
    bool may_mask;
    bool trusts_parentheses;
    int parentheses;     /* inside them are rules, which have names too */
    int braces;          /* 1 directly in an entry */
    size_t entry_column; /* of the first entry's brace */
    char previous;       /* the last character that is not blank */
} Salvage;

/* `at` itself if no comment begins there. */
static const char *skip_comment(const char *at)
{
    if (*at == '#' || (at[0] == '/' && at[1] == '/'))
        return strchrnul(at, '\n');
    if (at[0] != '/' || at[1] != '*')
        return at;
    for (at += 2; *at; at++)
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    return at;
}

const char *bracket_end(const char *opening)
{
    int depth = 0;
    bool quoted = false;
    for (const char *at = opening; *at;) {
        if (!quoted && skip_comment(at) != at) {
            at = skip_comment(at);
            continue;
        }
        const char mark = *at++;
        if (quoted && mark == '\\' && *at)
            at++;
        else if (mark == '"')
            quoted = !quoted;
        else if (!quoted && mark == '{')
            depth++;
        else if (!quoted && mark == '}' && --depth == 0)
            return at;
    }
    return NULL;
}

static void begin_entry(Salvage *salvage)
{
    salvage->entry = config_setting_add(salvage->list, NULL, CONFIG_TYPE_GROUP);
    salvage->braces = 1;
    salvage->parentheses = 0;
    if (salvage->may_mask)
        config_setting_set_string(config_setting_add(salvage->entry, "mask_columns", CONFIG_TYPE_STRING), "*");
}

static const char *skip_quote(const char *at)
{
    if (*at == '"' || *at == '\'')
        return at + 1;
    return g_str_has_prefix(at, "“") || g_str_has_prefix(at, "”") ? at + strlen("“") : at;
}

/* Moves `*at` past it. NULL if it is empty. */
static char *take_value(const char **at)
{
    const char *start = skip_quote(*at);
    const char *end = start;
    while (*end && end - start < MAX_VALUE_BYTES && !strchr(";,]\n", *end) && skip_quote(end) == end)
        end++;
    *at = skip_quote(end);
    g_autofree char *value = g_strstrip(g_utf8_make_valid(start, end - start));
    return *value ? g_steal_pointer(&value) : NULL;
}

static void add_setting(Salvage *salvage, const char *name, const char *at)
{
    const bool several = *at == '[';
    config_setting_t *node = config_setting_add(salvage->entry, name, several ? CONFIG_TYPE_ARRAY : CONFIG_TYPE_STRING);
    while (node) {
        at += several ? 1 + strspn(at + 1, " \t\n") : 0;
        g_autofree char *value = take_value(&at);
        if (value && several)
            config_setting_set_string_elem(node, -1, value);
        else if (!several)
            config_setting_set_string(node, value ? value : "");
        if (!several || *at != ',')
            return;
    }
}

/* In SQL, as in "and name = 'x'", a word follows no bracket or semicolon, and its value has no double quotes. */
static void read_word(Salvage *salvage, const char *word, size_t length)
{
    static const char *const wanted[] = {"name", "id", "source", "profile", "owner", "level", NULL};
    g_autofree char *name = g_ascii_strdown(word, (gssize)length);
    const char *value = word + length + strspn(word + length, " \t\n");
    const bool assigned = *value == '=' || *value == ':';
    value += assigned + strspn(value + assigned, " \t\n");
    const bool begins_setting = strchr("{;", salvage->previous) != NULL;
    const bool is_setting = begins_setting ? assigned || *value == '"' : assigned && *value == '"';
    if (!is_setting || salvage->parentheses > 0 || !g_strv_contains(wanted, name))
        return;
    const bool is_name = strcmp(name, "name") == 0;
    if (!salvage->entry || (is_name && config_setting_get_member(salvage->entry, name)))
        begin_entry(salvage);
    if (is_name || salvage->braces <= 1)
        add_setting(salvage, name, value);
}

static void read_opening_brace(Salvage *salvage, size_t column)
{
    if (!salvage->entry)
        salvage->entry_column = column;
    const bool among_rules =
        salvage->parentheses > 0 && (salvage->trusts_parentheses || column > salvage->entry_column);
    if (!among_rules && strchr(",(};", salvage->previous))
        begin_entry(salvage);
    else
        salvage->braces++;
}

static bool has_even_parentheses(const char *text)
{
    int open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open == 0;
}

void entries_salvage(const char *text, config_setting_t *list)
{
    Salvage salvage = {
        .list = list,
        .may_mask = strstr(text, "mask") || strstr(text, "@include"),
        .trusts_parentheses = has_even_parentheses(text),
        .previous = ',',
    };
    const char *line = text;
    for (const char *at = text; *at && config_setting_length(list) <= CONFIG_MAX_ENTRIES;) {
        if ((at == text || g_ascii_isspace(at[-1])) && skip_comment(at) != at) {
            at = skip_comment(at);
            continue;
        }
        size_t length = 0;
        while (g_ascii_isalnum(at[length]) || at[length] == '_')
            length++;
        if (length > 0)
            read_word(&salvage, at, length);
        else if (*at == '{')
            read_opening_brace(&salvage, (size_t)(at - line));
        else if (*at == '\n')
            line = at + 1;
        else if (salvage.entry) {
            salvage.braces -= *at == '}';
            salvage.parentheses = MAX(salvage.parentheses + (*at == '(') - (*at == ')'), 0);
        }
        if (!g_ascii_isspace(*at))
            salvage.previous = *at;
        at += MAX(length, 1);
    }
}
