#include "service/setup/datax/job_sql.h"

#include "common/names.h"
#include "common/secret.h"

#define CLOCK_CALLS "now curdate getdate sysdate current_date current_timestamp"
#define LOGIN_WITH_PASSWORD "(?:password|pwd) *=|://[^/:@ ]*+:[^/@ ]++@"
#define CLOCK_WORDS "sysdate systimestamp current_date current_timestamp localtimestamp"

#define CIPHERS                                                                                                        \
    "aes_encrypt aes_decrypt des_encrypt des_decrypt sm4_encrypt sm4_decrypt encrypt decrypt encrypt_iv "              \
    "decrypt_iv pgp_sym_encrypt pgp_sym_decrypt hmac encryptbypassphrase decryptbypassphrase"

/* How many tokens from a variable its format may stand. */
enum { FORMAT_REACH = 8 };

static const char *format_in_string(const SqlToken *token)
{
    static const char *const spellings[][3] = {
        {"%Y-%m-%d", "yyyy-mm-dd", "%F"}, {"%Y%m%d", "yyyymmdd", "%Y%m%d"}, {"%Y/%m/%d", "yyyy/mm/dd", "%Y/%m/%d"}};
    for (size_t i = 0; token->kind == SQL_STRING && i < G_N_ELEMENTS(spellings); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(spellings[i]); j++)
            if (g_ascii_strncasecmp(token->text + 1, spellings[i][j], strlen(spellings[i][j])) == 0)
                return spellings[i][0];
    return NULL;
}

static const char *format_nearby(SqlSpan span, const SqlToken *token)
{
    if (token - span.first >= 2 && sql_token_is(token - 2, "date_format"))
        return NULL;
    for (int step = 1; step >= -1; step -= 2) {
        const ptrdiff_t reach = MIN(FORMAT_REACH, step > 0 ? span.end - token - 1 : token - span.first);
        for (ptrdiff_t i = 1; i <= reach && !sql_token_is(token + i * step, "and or where from as"); i++)
            if (format_in_string(token + i * step))
                return format_in_string(token + i * step);
    }
    return NULL;
}

static const char *format_in_use(SqlSpan span, const SqlToken *token, const char *after)
{
    if (token->kind != SQL_STRING || g_ascii_isdigit(*after))
        return "%Y%m%d";
    const char *nearby = format_nearby(span, token);
    return nearby ? nearby : *after == ' ' || *after == '%' ? "%Y-%m-%d" : NULL;
}

void job_sql_learn_formats(SqlSpan span, JobVariables *variables)
{
    for (const SqlToken *token = span.first; token < span.end; token++) {
        for (const char *at = token->text; token->has_variable && (at = job_variable_find(at));) {
            JobVariable *variable = job_variable_at(variables, at);
            at += job_variable_length(at);
            if (!variable->format)
                variable->format = format_in_use(span, token, at);
        }
    }
}

/* How many tokens from this one on read the clock. */
static int clock_length(SqlSpan span, const SqlToken *token)
{
    if (span.end - token >= 3 && sql_token_is(token, CLOCK_CALLS) && sql_token_is(token + 1, "("))
        return (int)token[1].inner + 3;
    return sql_token_is(token, CLOCK_WORDS);
}

bool job_sql_reads_clock(SqlSpan span)
{
    for (const SqlToken *token = span.first; token < span.end; token++)
        if (clock_length(span, token) > 0)
            return true;
    return false;
}

const char *job_sql_find_variable(SqlSpan span, JobVariables *variables, VariableMeaning meaning)
{
    for (const SqlToken *token = span.first; token < span.end; token++)
        for (const char *at = token->text; token->has_variable && (at = job_variable_find(at));
             at += job_variable_length(at))
            if (job_variable_at(variables, at)->meaning == meaning)
                return at;
    return NULL;
}

bool job_sql_has_variable(SqlSpan span)
{
    for (const SqlToken *token = span.first; token < span.end; token++)
        if (token->has_variable)
            return true;
    return false;
}

bool job_sql_holds_key(SqlSpan span)
{
    for (const SqlToken *token = span.first; token + 1 < span.end; token++)
        if (sql_token_is(token, CIPHERS) && sql_token_is(token + 1, "("))
            return true;
    return false;
}

/* A nightly job runs soon after its day has ended. */
static const char *clock_text(const SqlToken *token, SqlFlavor flavor)
{
    if (flavor == FLAVOR_SQLSERVER)
        return "CAST('{end:%Y-%m-%d %H:%M:%S}' AS datetime2)";
    return sql_token_is(token, "curdate current_date sysdate") ? "DATE '{end:%Y-%m-%d}'" : "TIMESTAMP '{end}'";
}

typedef struct {
    const JobSqlStyle *style;
    GString *out;
    bool is_exclusive; /* the last comparison was < */
} SqlWriting;

static bool append_placeholder(SqlWriting *writing, const SqlToken *token, const char *at, GError **error)
{
    const JobVariable *variable = job_variable_at(writing->style->variables, at);
    const char *format = variable->format ? variable->format : "%Y-%m-%d";
    VariableMeaning meaning = variable->meaning;
    if (meaning == VARIABLE_END_DAY)
        meaning = writing->is_exclusive ? VARIABLE_RUN_DAY : VARIABLE_DAY;
    if (meaning == VARIABLE_DAY && g_str_equal(format, "%Y-%m-%d"))
        g_string_append(writing->out, "{date}");
    else if (meaning == VARIABLE_DAY || meaning == VARIABLE_RUN_DAY)
        g_string_append_printf(writing->out, "{%s:%s}", meaning == VARIABLE_DAY ? "date" : "end", format);
    else if (meaning == VARIABLE_HOUR)
        g_string_append(writing->out, "{date:%H}");
    else if ((meaning == VARIABLE_START || meaning == VARIABLE_END) && token->kind == SQL_STRING)
        g_string_append(writing->out, meaning == VARIABLE_START ? "{start}" : "{end}");
    else if (meaning == VARIABLE_UNKNOWN)
        return job_variable_refuse(at, "SQL", error);
    else
        return FAIL(error, ERROR_USAGE, "no placeholder stands for %.*s", (int)job_variable_length(at), at);
    return true;
}

static bool append_literally(GString *out, const char *text, size_t length, GError **error)
{
    g_autofree char *piece = g_strndup(text, length);
    g_string_append(out, piece);
    if (strchr(piece, '{') && g_regex_match_simple("\\{(name|source|table|column|date|start|end)[:}]", piece, 0, 0))
        return FAIL(error, ERROR_USAGE, "its SQL has a word in braces, which a config would take for a placeholder");
    return true;
}

/* As a call to dblink() does. A short password may stand in any text by chance. */
static bool holds_password(const char *text)
{
    g_autofree char *scrubbed = secret_scrub(text);
    return strlen(scrubbed) + strlen("12345678") - strlen("***") <= strlen(text) ||
           (strpbrk(text, "=@") && g_regex_match_simple(LOGIN_WITH_PASSWORD, text, G_REGEX_CASELESS | G_REGEX_RAW, 0));
}

static bool append_token(SqlWriting *writing, const SqlToken *token, GError **error)
{
    if (token->kind == SQL_STRING && holds_password(token->text))
        return FAIL(error, ERROR_USAGE, "its SQL holds a password");
    const char *rest = token->text;
    for (const char *at; token->has_variable && (at = job_variable_find(rest)); rest = at + job_variable_length(at))
        if (!append_literally(writing->out, rest, (size_t)(at - rest), error) ||
            !append_placeholder(writing, token, at, error))
            return false;
    return append_literally(writing->out, rest, strlen(rest), error);
}

static bool is_the_column(SqlSpan span, const SqlToken *token, const char *column)
{
    g_autofree char *name = column && sql_token_is_column(span, token) ? sql_token_name(token) : NULL;
    return name && name_equal_any_case(name, column);
}

static bool is_qualifier(SqlSpan span, const SqlToken *token)
{
    if ((token->kind != SQL_WORD && token->kind != SQL_QUOTED_NAME) || span.end - token < 3)
        return false;
    return sql_token_is(token + 1, ".") && (span.end - token == 3 || !sql_token_is(token + 3, "("));
}

char *job_sql_write(SqlSpan span, const JobSqlStyle *style, GError **error)
{
    if (job_sql_holds_key(span)) {
        error_set(error, ERROR_USAGE, "its SQL holds the key of a cipher");
        return NULL;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    SqlWriting writing = {.style = style, .out = out};
    for (const SqlToken *token = span.first; token < span.end; token++) {
        if (token->after_space && out->len > 0)
            g_string_append_c(out, ' ');
        while (style->drops_qualifiers && is_qualifier(span, token))
            token += 2;
        if (sql_token_is(token, "< <= > >= = between"))
            writing.is_exclusive = sql_token_is(token, "<");
        if (clock_length(span, token) > 0) {
            g_string_append(out, clock_text(token, style->flavor));
            token += clock_length(span, token) - 1;
        } else if (is_the_column(span, token, style->column)) {
            g_string_append(out, "{column}");
        } else if (token->kind == SQL_SYMBOL && *token->text == '{') {
            error_set(error, ERROR_USAGE, "its SQL has a brace, which a config would take for a placeholder");
            return NULL;
        } else if (!append_token(&writing, token, error)) {
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&out), false);
}
