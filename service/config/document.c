/*
 * A scanner rewrites the text before libconfig parses it. It inlines each @include, drops comments and trailing commas,
 * and quotes numbers. It refuses what libconfig would misread: two values side by side, and escapes that it drops. Line
 * feeds are kept, and a table of origins maps each line back to its file, for messages.
 */
#include "service/config/document.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* From this line of the preprocessed text on, lines come from `file`. */
typedef struct {
    const char *file;
    unsigned first_line;
    unsigned line_in_file;
} LineOrigin;

struct Document {
    config_t tree;
    GArray *origins;
    GStringChunk *file_names;
    char *digest;
};

typedef enum { TOKEN_OTHER, TOKEN_STRING, TOKEN_NUMBER, TOKEN_COMMA } ConfigToken;

/* The text for libconfig, as it is put together from one or more files. */
typedef struct {
    Document *document;
    GString *text;
    unsigned line;
    size_t bytes_read;
    unsigned files_read;
    int include_depth;
    int depth;
    char brackets[CONFIG_MAX_NESTING + 1];
    unsigned members[CONFIG_MAX_NESTING + 1];
    ConfigToken last;
    size_t comma_at;
} PreprocessedText;

typedef struct {
    PreprocessedText *out;
    const char *file;
    const char *at;
    unsigned line;
    unsigned first_long_string; /* the line of the first string that spans lines: the likely stray quote */
} ConfigScanner;

static bool scan_file(PreprocessedText *out, const char *path, GError **error);

GString *file_read_limited(const char *path, size_t limit, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BUFSIZ];
    for (size_t length = 0; text->len <= limit && (length = fread(block, 1, sizeof block, file)) > 0;)
        g_string_append_len(text, block, (gssize)length);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, g_strerror(failure));
    else if (text->len > limit)
        error_set(error, ERROR_USAGE, "%s is larger than the limit of %zu KB", path, limit >> 10);
    else
        return g_steal_pointer(&text);
    return NULL;
}

static bool refuse(const ConfigScanner *scanner, unsigned line, const char *message, GError **error)
{
    return FAIL(error, ERROR_USAGE, "%s:%u: %s", scanner->file, line, message);
}

static void mark_origin(const ConfigScanner *scanner)
{
    LineOrigin origin = {.file = scanner->file, .first_line = scanner->out->line, .line_in_file = scanner->line};
    g_array_append_val(scanner->out->document->origins, origin);
}

/* Moves on to `end`. Without `keep`, only the line feeds are passed on. */
static void advance(ConfigScanner *scanner, const char *end, bool keep)
{
    for (; scanner->at < end; scanner->at++) {
        bool newline = *scanner->at == '\n';
        if (keep || newline)
            g_string_append_c(scanner->out->text, *scanner->at);
        scanner->line += newline;
        scanner->out->line += newline;
    }
}

static bool skip_block_comment(ConfigScanner *scanner, GError **error)
{
    const char *end = scanner->at + 2;
    while (*end && !(end[0] == '*' && end[1] == '/'))
        end++;
    if (!*end)
        return refuse(scanner, scanner->line, "this /* comment is never closed", error);
    g_string_append_c(scanner->out->text, ' ');
    advance(scanner, end + 2, false);
    return true;
}

static bool is_unsupported_escape(const char *escape)
{
    bool unicode = escape[1] == 'u' && g_ascii_isxdigit(escape[2]) && g_ascii_isxdigit(escape[3]) &&
                   g_ascii_isxdigit(escape[4]) && g_ascii_isxdigit(escape[5]);
    return unicode || g_ascii_strncasecmp(escape, "\\x00", 4) == 0;
}

/* libconfig joins neighbouring strings, which is only ever meant outside a list. */
static bool begin_value(ConfigScanner *scanner, ConfigToken token, GError **error)
{
    PreprocessedText *out = scanner->out;
    bool follows_value = out->last == TOKEN_STRING || out->last == TOKEN_NUMBER;
    bool continues = token == TOKEN_STRING && out->last == TOKEN_STRING && out->brackets[out->depth] == '{';
    out->last = token;
    if (!follows_value || continues)
        return true;
    return refuse(scanner, scanner->line, "two values stand side by side: is a comma or a quote missing?", error);
}

static bool scan_string(ConfigScanner *scanner, GError **error)
{
    const char *end = scanner->at + 1;
    for (; *end && *end != '"'; end++) {
        if (*end == '\n' && !scanner->first_long_string)
            scanner->first_long_string = scanner->line;
        if (*end != '\\' || !end[1])
            continue;
        if (is_unsupported_escape(end))
            return refuse(scanner, scanner->line,
                          "\\u and \\x00 escapes are not read: write the character itself, or \\\\ for a backslash",
                          error);
        end++;
    }
    if (!*end)
        return refuse(scanner, scanner->first_long_string, "a quote on this line is never closed", error);
    if (!g_utf8_validate(scanner->at, end - scanner->at, NULL))
        return refuse(scanner, scanner->line, "this text is not UTF-8: save the file as UTF-8", error);
    if (!begin_value(scanner, TOKEN_STRING, error))
        return false;
    advance(scanner, end + 1, true);
    return true;
}

/* Quoted, because libconfig wraps large integers and rounds decimals. */
static bool scan_number(ConfigScanner *scanner, GError **error)
{
    const char *end = scanner->at;
    while (g_ascii_isalnum(*end) || *end == '.' || *end == '+' || *end == '-')
        end++;
    const char *digits_end = end;
    while (digits_end[-1] == 'L')
        digits_end--;
    if (!begin_value(scanner, TOKEN_NUMBER, error))
        return false;
    g_string_append_printf(scanner->out->text, "\"%.*s\"", (int)(digits_end - scanner->at), scanner->at);
    scanner->at = end;
    return true;
}

static bool scan_include(ConfigScanner *scanner, GError **error)
{
    const char *open = scanner->at + strlen("@include");
    while (*open == ' ' || *open == '\t')
        open++;
    const char *close = *open == '"' ? strpbrk(open + 1, "\"\n") : NULL;
    if (!close || *close != '"')
        return refuse(scanner, scanner->line, "write @include \"FILE\"", error);
    if (scanner->out->include_depth >= CONFIG_MAX_NESTING)
        return FAIL(error, ERROR_USAGE, "%s:%u: includes are nested past the limit of %d: does a file include itself?",
                    scanner->file, scanner->line, CONFIG_MAX_NESTING);

    g_autofree char *name = g_strndup(open + 1, (size_t)(close - open - 1));
    g_autofree char *folder = g_path_get_dirname(scanner->file);
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FAIL(error, ERROR_USAGE, "%s:%u: cannot include %s: it is not a file", scanner->file, scanner->line,
                    path);
    g_string_append_c(scanner->out->text, '\n');
    scanner->out->line++;
    scanner->out->include_depth++;
    bool scanned = scan_file(scanner->out, path, error);
    scanner->out->include_depth--;
    scanner->at = close + 1;
    mark_origin(scanner);
    return scanned;
}

static bool scan_punctuation(ConfigScanner *scanner, GError **error)
{
    PreprocessedText *out = scanner->out;
    char mark = *scanner->at;
    if (mark == '\'' || (mark & 0x80))
        return refuse(scanner, scanner->first_long_string ? scanner->first_long_string : scanner->line,
                      "text goes in plain double quotes, and names and punctuation are ASCII", error);
    if (strchr("{([", mark)) {
        if (out->depth == CONFIG_MAX_NESTING)
            return FAIL(error, ERROR_USAGE, "%s:%u: brackets are nested past the limit of %d", scanner->file,
                        scanner->line, CONFIG_MAX_NESTING);
        out->brackets[++out->depth] = mark;
        out->members[out->depth] = 0;
    } else if (strchr("})]", mark) && out->depth > 0) {
        out->depth--;
        if (out->last == TOKEN_COMMA)
            out->text->str[out->comma_at] = ' ';
    } else if (strchr("=:", mark) && ++out->members[out->depth] > CONFIG_MAX_GROUP_SIZE) {
        return FAIL(error, ERROR_USAGE, "%s:%u: this group has more settings than the limit of %d", scanner->file,
                    scanner->line, CONFIG_MAX_GROUP_SIZE);
    }
    out->last = mark == ',' ? TOKEN_COMMA : TOKEN_OTHER;
    out->comma_at = out->text->len;
    advance(scanner, scanner->at + 1, true);
    return true;
}

static bool scan_token(ConfigScanner *scanner, GError **error)
{
    const char *at = scanner->at;
    if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
        scanner->at = strchrnul(at, '\n');
    } else if (at[0] == '/' && at[1] == '*') {
        return skip_block_comment(scanner, error);
    } else if (*at == '"') {
        return scan_string(scanner, error);
    } else if (g_ascii_isdigit(*at) || *at == '.' || *at == '+' || *at == '-') {
        return scan_number(scanner, error);
    } else if (strncmp(at, "@include", strlen("@include")) == 0) {
        return scan_include(scanner, error);
    } else if (g_ascii_isalpha(*at)) {
        while (g_ascii_isalnum(*at) || *at == '_' || *at == '-' || *at == '*')
            at++;
        scanner->out->last = TOKEN_OTHER;
        advance(scanner, at, true);
    } else if (g_ascii_isspace(*at)) {
        advance(scanner, at + 1, true);
    } else {
        return scan_punctuation(scanner, error);
    }
    return true;
}

static void unify_line_ends(GString *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->len; i++) {
        if (text->str[i] != '\r')
            text->str[kept++] = text->str[i];
        else if (text->str[i + 1] != '\n')
            text->str[kept++] = '\n';
    }
    g_string_append_c(g_string_truncate(text, kept), '\n');
}

static bool scan_text(PreprocessedText *out, const char *name, GString *text, GError **error)
{
    out->bytes_read += text->len;
    if (out->bytes_read > CONFIG_MAX_BYTES || ++out->files_read > CONFIG_MAX_FILES)
        return FAIL(error, ERROR_USAGE, "%s: the config passes the limit of %d MB in %d files", name,
                    CONFIG_MAX_BYTES >> 20, CONFIG_MAX_FILES);
    if (strlen(text->str) != text->len)
        return FAIL(error, ERROR_USAGE, "%s holds NUL bytes, as UTF-16 does: save it as UTF-8", name);
    unify_line_ends(text);

    static const char bom[] = "\xEF\xBB\xBF";
    ConfigScanner scanner = {.out = out, .file = g_string_chunk_insert(out->document->file_names, name), .line = 1};
    scanner.at = text->str + (g_str_has_prefix(text->str, bom) ? strlen(bom) : 0);
    mark_origin(&scanner);
    while (*scanner.at)
        if (!scan_token(&scanner, error))
            return false;
    return true;
}

static bool scan_file(PreprocessedText *out, const char *path, GError **error)
{
    g_autoptr(GString) text = file_read_limited(path, CONFIG_MAX_BYTES, error);
    return text ? scan_text(out, path, text, error) : false;
}

static char *place_of_line(const Document *document, unsigned line)
{
    guint index = document->origins->len - 1;
    while (index > 0 && g_array_index(document->origins, LineOrigin, index).first_line > line)
        index--;
    const LineOrigin *origin = &g_array_index(document->origins, LineOrigin, index);
    if (line == 0)
        return g_strdup(origin->file);
    return g_strdup_printf("%s:%u", origin->file, origin->line_in_file + line - origin->first_line);
}

static bool parse_output(const PreprocessedText *out, GError **error)
{
    Document *document = out->document;
    document->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, out->text->str, -1);
    if (config_read_string(&document->tree, out->text->str))
        return true;
    g_autofree char *place = place_of_line(document, MIN((unsigned)config_error_line(&document->tree), out->line - 1));
    const char *problem = config_error_text(&document->tree);
    bool syntax = strcmp(problem, "syntax error") == 0;
    return FAIL(error, ERROR_USAGE, "%s: %s%s", place, problem,
                syntax ? ": look for a missing comma, bracket or quote. Text goes in double quotes, a switch is true "
                         "or false, and a name begins with a letter"
                       : "");
}

/* Reads the file `name` if `text` is NULL. */
static Document *document_new(const char *name, GString *text, GError **error)
{
    g_autoptr(Document) document = g_new0(Document, 1);
    config_init(&document->tree);
    document->origins = g_array_new(false, false, sizeof(LineOrigin));
    document->file_names = g_string_chunk_new(256);
    g_autoptr(GString) preprocessed = g_string_new(NULL);
    PreprocessedText out = {.document = document, .text = preprocessed, .line = 1, .brackets = "{"};
    bool scanned = text ? scan_text(&out, name, text, error) : scan_file(&out, name, error);
    if (!scanned)
        return NULL;
    return parse_output(&out, error) ? g_steal_pointer(&document) : NULL;
}

Document *document_read(const char *path, GError **error)
{
    return document_new(path, NULL, error);
}

Document *document_parse(const char *name, const char *text, GError **error)
{
    g_autoptr(GString) copy = g_string_new(text);
    return document_new(name, copy, error);
}

void document_free(Document *document)
{
    if (!document)
        return;
    config_destroy(&document->tree);
    g_array_unref(document->origins);
    g_string_chunk_free(document->file_names);
    g_free(document->digest);
    g_free(document);
}

const config_setting_t *document_root(const Document *document)
{
    return config_root_setting(&document->tree);
}

const char *document_digest(const Document *document)
{
    return document->digest;
}

char *document_place(const Document *document, const config_setting_t *node)
{
    return place_of_line(document, config_setting_source_line(node));
}
