#include "service/setup/datax/sql_tokens.h"

#include "service/setup/datax/job_variables.h"

#define KEYWORDS                                                                                                       \
    "and or not in is null true false like ilike rlike regexp between case when then else end as interval div mod "    \
    "from for escape collate using distinct exists select where binary separator both leading trailing "               \
    "current_date current_timestamp current_time localtimestamp localtime sysdate systimestamp"

/* Some engines let a column have one of these names without quotes. */
#define UNRESERVED_KEYWORDS "end mod div escape separator"
#define BEFORE_A_VALUE "and or not when then else case between like"

#define TAKES_A_UNIT_FIRST "extract dateadd datediff datepart datename timestampadd timestampdiff"
#define UNITS "second minute hour day week month year dd d hh ss"
#define TYPES "char varchar nvarchar date datetime decimal signed unsigned int bigint"

static void clear_token(void *token)
{
    g_free(((SqlToken *)token)->text);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte == '@' || (byte & 0x80);
}

/* Ideographic and no-break spaces come with text that was pasted. */
static size_t space_length(const char *at)
{
    return g_str_has_prefix(at, "\u3000") ? 3 : g_str_has_prefix(at, "\u00A0") ? 2 : g_ascii_isspace(*at) != 0;
}

/* NULL if a comment is not closed. */
static const char *skip_space(const char *at, SqlFlavor flavor)
{
    while (at) {
        if (space_length(at) > 0)
            at += space_length(at);
        else if ((at[0] == '-' && at[1] == '-') || (*at == '#' && flavor == FLAVOR_MYSQL))
            at += strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*')
            at = (at = strstr(at + 2, "*/")) ? at + 2 : NULL;
        else
            break;
    }
    return at;
}

/* NULL if it is not closed. */
static const char *skip_quoted(const char *at, char closing, bool backslashes)
{
    for (at++; *at; at++) {
        if ((backslashes && at[0] == '\\' && at[1]) || (at[0] == closing && at[1] == closing))
            at++;
        else if (*at == closing)
            return at + 1;
    }
    return NULL;
}

static const char *skip_word(const char *at)
{
    while (job_variable_length(at) > 0 || (is_word_byte(*at) && space_length(at) == 0))
        at += MAX(job_variable_length(at), 1);
    return at;
}

static const char *skip_token(const char *at, SqlFlavor flavor, SqlTokenKind *kind)
{
    static const char *const long_symbols[] = {"->>", "<=>", "<=", ">=", "<>", "!=", "::", "||", "->", "&&"};
    const bool is_mysql = flavor == FLAVOR_MYSQL;
    *kind = *at == '\'' || (*at == '"' && is_mysql) ? SQL_STRING : SQL_QUOTED_NAME;
    if (*at == '\'' || *at == '"' || *at == '`')
        return skip_quoted(at, *at, is_mysql && *kind == SQL_STRING);
    if (*at == '[' && flavor == FLAVOR_SQLSERVER)
        return skip_quoted(at, ']', false);
    const char *end = skip_word(at);
    *kind = at + strspn(at, G_CSET_DIGITS) == end ? SQL_NUMBER : SQL_WORD;
    if (end > at && *kind == SQL_NUMBER && end[0] == '.' && g_ascii_isdigit(end[1]))
        return end + 1 + strspn(end + 1, G_CSET_DIGITS);
    if (end > at)
        return end;
    *kind = SQL_SYMBOL;
    for (size_t i = 0; i < G_N_ELEMENTS(long_symbols); i++)
        if (strncmp(at, long_symbols[i], strlen(long_symbols[i])) == 0)
            return at + strlen(long_symbols[i]);
    return at + 1;
}

static bool pair_brackets(GArray *tokens, GError **error)
{
    guint open[SQL_MAX_DEPTH], depth = 0;
    for (guint i = 0; i < tokens->len; i++) {
        const SqlToken *token = &g_array_index(tokens, SqlToken, i);
        if (sql_token_is(token, ";"))
            return FAIL(error, ERROR_USAGE, "its SQL has several statements");
        if (sql_token_is(token, "(")) {
            if (depth == SQL_MAX_DEPTH)
                return FAIL(error, ERROR_USAGE, "its SQL nests more than %d deep", SQL_MAX_DEPTH);
            open[depth++] = i;
        } else if (sql_token_is(token, ")")) {
            if (depth-- == 0)
                return FAIL(error, ERROR_USAGE, "its SQL closes a bracket that is not open");
            g_array_index(tokens, SqlToken, open[depth]).inner = i - open[depth] - 1;
        }
    }
    return depth == 0 || FAIL(error, ERROR_USAGE, "its SQL leaves a bracket open");
}

GArray *sql_tokens(const char *text, SqlFlavor flavor, GError **error)
{
    if (strlen(text) > SQL_MAX_BYTES) {
        error_set(error, ERROR_USAGE, "its SQL is longer than %d KB", SQL_MAX_BYTES >> 10);
        return NULL;
    }
    g_autoptr(GArray) tokens = g_array_sized_new(false, false, sizeof(SqlToken), 1);
    g_array_set_clear_func(tokens, clear_token);
    for (const char *at = text;;) {
        const char *start = skip_space(at, flavor);
        if (start && *start == '\0')
            break;
        SqlToken token = {.after_space = start != at};
        at = start ? skip_token(start, flavor, &token.kind) : NULL;
        if (!at) {
            error_set(error, ERROR_USAGE, "its SQL leaves a %s open", start ? "quote" : "comment");
            return NULL;
        }
        token.text = g_strndup(start, (gsize)(at - start));
        /* In [a$[b], the last bracket is the name's. */
        token.has_variable = job_variable_find(token.text) && !(*start == '[' && strstr(token.text, "$["));
        g_array_append_val(tokens, token);
    }
    while (tokens->len > 0 && sql_token_is(sql_span(tokens).end - 1, ";"))
        g_array_set_size(tokens, tokens->len - 1);
    return pair_brackets(tokens, error) ? g_steal_pointer(&tokens) : NULL;
}

SqlSpan sql_span(const GArray *tokens)
{
    const SqlToken *first = &g_array_index(tokens, SqlToken, 0);
    return (SqlSpan){first, first + tokens->len};
}

bool sql_token_is(const SqlToken *token, const char *words)
{
    if (token->kind != SQL_WORD && token->kind != SQL_SYMBOL)
        return false;
    for (const char *word = words; *word;) {
        const size_t length = strcspn(word, " ");
        if (g_ascii_strncasecmp(word, token->text, length) == 0 && token->text[length] == '\0')
            return true;
        word += length + (word[length] == ' ');
    }
    return false;
}

const SqlToken *sql_find(SqlSpan span, const char *words)
{
    guint cases = 0;
    for (const SqlToken *token = span.first; token < span.end; token += token->inner + 1) {
        if (cases == 0 && sql_token_is(token, words))
            return token;
        cases += sql_token_is(token, "case");
        cases -= cases > 0 && sql_token_is(token, "end");
    }
    return span.end;
}

const SqlToken *sql_find_anywhere(SqlSpan span, const char *words)
{
    for (const SqlToken *token = span.first; token < span.end; token++)
        if (sql_token_is(token, words))
            return token;
    return NULL;
}

GArray *sql_list_items(SqlSpan span)
{
    GArray *items = g_array_new(false, false, sizeof(SqlSpan));
    while (span.first < span.end) {
        const SqlSpan item = {span.first, sql_find(span, ",")};
        if (item.first < item.end)
            g_array_append_val(items, item);
        span.first = item.end + (item.end < span.end);
    }
    return items;
}

static bool is_bracketed(SqlSpan span)
{
    return span.end - span.first > 2 && span.first + span.first->inner + 2 == span.end;
}

bool sql_has_or(SqlSpan span, SqlFlavor flavor)
{
    return sql_find(span, flavor == FLAVOR_MYSQL ? "or xor ||" : "or xor") < span.end;
}

static void add_conditions(GArray *conditions, SqlSpan span, SqlFlavor flavor)
{
    if (sql_has_or(span, flavor)) {
        g_array_append_val(conditions, span);
        return;
    }
    while (span.first < span.end) {
        SqlSpan condition = {span.first, sql_find(span, "and &&")};
        if (sql_find(condition, "between") < condition.end && condition.end < span.end)
            condition.end = sql_find((SqlSpan){condition.end + 1, span.end}, "and &&");
        if (is_bracketed(condition) && !sql_token_is(condition.first + 1, "select"))
            add_conditions(conditions, (SqlSpan){condition.first + 1, condition.end - 1}, flavor);
        else if (condition.first < condition.end)
            g_array_append_val(conditions, condition);
        span.first = condition.end + (condition.end < span.end);
    }
}

GArray *sql_conditions(SqlSpan span, SqlFlavor flavor)
{
    GArray *conditions = g_array_new(false, false, sizeof(SqlSpan));
    add_conditions(conditions, span, flavor);
    return conditions;
}

char *sql_token_name(const SqlToken *token)
{
    if (token->kind != SQL_QUOTED_NAME && token->kind != SQL_STRING)
        return g_strdup(token->text);
    const size_t last = strlen(token->text) - 1;
    GString *name = g_string_new(NULL);
    for (size_t i = 1; i < last; i += token->text[i] == token->text[last] ? 2 : 1)
        g_string_append_c(name, token->text[i]);
    return g_string_free(name, false);
}

/* Words such as day, date and zone are columns too, so their neighbours decide. */
static bool is_syntax_after(SqlSpan span, const SqlToken *word)
{
    const SqlToken *before = word - 1;
    const SqlToken *earlier = before > span.first ? before - 1 : NULL;
    if (sql_token_is(before, "as :: using collate") || before->kind == SQL_NUMBER || before->kind == SQL_STRING)
        return true;
    if (sql_token_is(before, "( ,") && earlier) {
        const bool is_unit = sql_token_is(earlier, TAKES_A_UNIT_FIRST) && sql_token_is(word, UNITS " epoch");
        const SqlSpan call = {word - MIN(4, word - span.first), word};
        return is_unit || (sql_token_is(word, TYPES) && sql_find_anywhere(call, "convert"));
    }
    return sql_token_is(before, ")") || (before->kind == SQL_WORD && !sql_token_is(before, KEYWORDS));
}

bool sql_token_is_column(SqlSpan span, const SqlToken *token)
{
    const SqlToken *next = token + 1 < span.end ? token + 1 : NULL;
    if ((token->kind != SQL_WORD && token->kind != SQL_QUOTED_NAME) || token->has_variable)
        return false;
    if (next && (sql_token_is(next, "( .") || next->kind == SQL_STRING))
        return false;
    if (token->kind == SQL_QUOTED_NAME || (token > span.first && sql_token_is(token - 1, ".")))
        return true;
    if (sql_token_is(token, UNRESERVED_KEYWORDS))
        return token == span.first || sql_token_is(token - 1, BEFORE_A_VALUE) ||
               (token[-1].kind == SQL_SYMBOL && !sql_token_is(token - 1, ") ]"));
    return !sql_token_is(token, KEYWORDS) && (token == span.first || !is_syntax_after(span, token));
}

GPtrArray *sql_columns(SqlSpan span)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const SqlToken *token = span.first; token < span.end; token++) {
        g_autofree char *name = sql_token_is_column(span, token) ? sql_token_name(token) : NULL;
        if (name && g_hash_table_add(seen, g_ascii_strdown(name, -1)))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

const SqlToken *sql_skip_name(SqlSpan span)
{
    const SqlToken *end = span.first;
    for (const SqlToken *token = span.first; token < span.end; token += 2) {
        if (token->kind != SQL_WORD && token->kind != SQL_QUOTED_NAME)
            break;
        end = token + 1;
        if (end == span.end || !sql_token_is(end, "."))
            break;
    }
    return end;
}
