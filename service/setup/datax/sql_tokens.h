/* A job's SQL, in tokens. It is split only as far as is needed to find columns, tables and conditions. */
#pragma once

#include "service/setup/datax/jdbc_url.h"

enum { SQL_MAX_DEPTH = 64, SQL_MAX_COLUMNS = 4096, SQL_MAX_BYTES = 256 << 10 };

typedef enum { SQL_WORD, SQL_QUOTED_NAME, SQL_STRING, SQL_NUMBER, SQL_SYMBOL } SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    char *text;        /* as written, with its quotes */
    bool after_space;  /* or a comment */
    bool has_variable; /* a word or a string may hold one, as in orders_${dt} */
    guint inner;       /* of an opening bracket: how many tokens lie before its closing one */
} SqlToken;

/* Half open. Brackets in it are balanced. */
typedef struct {
    const SqlToken *first;
    const SqlToken *end;
} SqlSpan;

/* SqlToken, without comments and a closing semicolon. Refuses several statements, and what is not closed. */
GArray *sql_tokens(const char *text, SqlFlavor flavor, GError **error);

SqlSpan sql_span(const GArray *tokens);

/* `words` are words and symbols, in lower case, with a space between each two. */
bool sql_token_is(const SqlToken *token, const char *words);

/* The first of `words` that is not inside brackets or a CASE; else the span's end. */
const SqlToken *sql_find(SqlSpan span, const char *words);

/* The first of `words` at any depth, or NULL. */
const SqlToken *sql_find_anywhere(SqlSpan span, const char *words);

/* Outside brackets. */
bool sql_has_or(SqlSpan span, SqlFlavor flavor);

/* The SqlSpan between the commas, or between the ANDs, of a span. A condition with an OR is one. */
GArray *sql_list_items(SqlSpan span);
GArray *sql_conditions(SqlSpan span, SqlFlavor flavor);

/* A word or a quoted name, without its quotes. */
char *sql_token_name(const SqlToken *token);

/* Whether a token of an expression names a column, and not a function, a keyword, a type or a table. */
bool sql_token_is_column(SqlSpan span, const SqlToken *token);

/* The names of an expression's columns, each once. */
GPtrArray *sql_columns(SqlSpan span);

/* If the span starts with name[.name…], what follows that; else its first token. */
const SqlToken *sql_skip_name(SqlSpan span);
