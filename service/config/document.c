/*
 * Reads a config's files through the scanner. It inlines each @include, and takes the entries of `tables` out of the
 * text. A mistake in an entry's syntax is kept with that entry. If the entry's end cannot be found, the mistake is that
 * of its whole file, provided that the file holds nothing but entries. Any other is the config's.
 */
#include "service/config/document.h"

#include "service/config/config.h"
#include "service/config/document_builder.h"
#include "service/config/entry_salvage.h"
#include "service/config/file_watch.h"
#include "service/config/include_paths.h"
#include "service/config/scanner.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define INCLUDE "@include"

typedef struct {
    Document *document;
    ScannedText out;
    size_t bytes_read;
    unsigned files_read;
    unsigned lists_read;
    int include_depth;
    bool among_entries; /* in a `tables` list, and not in an entry */
    bool past_limit;    /* which is never one entry's mistake */
} DocumentReader;

/* A place to go back to after a mistake. */
typedef struct {
    ScannedText out;
    size_t length;
    guint entries;
    unsigned lists_read;
    bool among_entries;
} ReaderMark;

static bool read_included(DocumentReader *reader, const char *path, GError **error);

GString *file_read_limited(const char *path, size_t limit, GError **error)
{
    file_watch_note(path);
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

static ReaderMark mark_place(const DocumentReader *reader)
{
    return (ReaderMark){.out = reader->out,
                        .length = reader->out.text->len,
                        .entries = document_entries(reader->document)->len,
                        .lists_read = reader->lists_read,
                        .among_entries = reader->among_entries};
}

static void go_back(DocumentReader *reader, const ReaderMark *mark)
{
    reader->out = mark->out;
    reader->lists_read = mark->lists_read;
    reader->among_entries = mark->among_entries;
    g_string_truncate(reader->out.text, mark->length);
    document_drop_entries(reader->document, mark->entries);
}

static void add_line_feed(ScannedText *out)
{
    g_string_append_c(out->text, '\n');
    out->line++;
}

static bool is_at_include(const ConfigScanner *scanner)
{
    return strncmp(scanner->at, INCLUDE, strlen(INCLUDE)) == 0;
}

static bool read_include(DocumentReader *reader, ConfigScanner *scanner, GError **error)
{
    const char *open = scanner->at + strlen(INCLUDE);
    open += strspn(open, " \t");
    const char *close = *open == '"' ? strpbrk(open + 1, "\"\n") : NULL;
    if (!close || *close != '"')
        return scanner_refuse(scanner, scanner->line, "write @include \"FILE\"", error);
    reader->past_limit = reader->include_depth >= CONFIG_MAX_NESTING;
    if (reader->past_limit)
        return FAIL(error, ERROR_USAGE, "%s:%u: includes are nested past the limit of %d: does a file include itself?",
                    scanner->file, scanner->line, CONFIG_MAX_NESTING);
    g_autofree char *name = g_strndup(open + 1, (size_t)(close - open - 1));
    g_autoptr(GPtrArray) paths = include_paths(scanner->file, name, error);
    if (!paths)
        return FAIL_WITHIN(error, "%s:%u: ", scanner->file, scanner->line);
    if (paths->len == 0)
        document_add_warning(reader->document,
                             g_strdup_printf("%s:%u: no file matches %s", scanner->file, scanner->line, name));
    add_line_feed(&reader->out);
    reader->include_depth++;
    bool read = true;
    for (guint i = 0; read && i < paths->len; i++)
        read = read_included(reader, paths->pdata[i], error);
    reader->include_depth--;
    scanner->at = close + 1;
    document_mark_origin(reader->document, reader->out.line, scanner->file, scanner->line);
    return read;
}

static bool read_token(DocumentReader *reader, ConfigScanner *scanner, GError **error)
{
    return is_at_include(scanner) ? read_include(reader, scanner, error) : scanner_take_token(scanner, error);
}

/* Of the entry's text, only the line feeds stay in the config's. */
static bool take_entry(DocumentReader *reader, ConfigScanner *scanner, const ReaderMark *start, GError **error)
{
    ScannedText *out = &reader->out;
    const unsigned line = scanner->line;
    reader->among_entries = false;
    do {
        if (!*scanner->at)
            return scanner_refuse(scanner, line, "the { of this entry is never closed", error);
        if (!read_token(reader, scanner, error))
            return false;
    } while (out->depth > start->out.depth);
    reader->among_entries = true;
    if (!document_add_entry(reader->document, out->text->str + start->length, start->out.line, error))
        return false;
    g_string_truncate(out->text, start->length);
    for (unsigned i = start->out.line; i < out->line; i++)
        g_string_append_c(out->text, '\n');
    return true;
}

static bool read_entry(DocumentReader *reader, ConfigScanner *scanner, GError **error)
{
    const ReaderMark start = mark_place(reader);
    scanner->first_long_string = 0;
    const ConfigScanner at_start = *scanner;
    g_autoptr(GError) mistake = NULL;
    if (take_entry(reader, scanner, &start, &mistake))
        return true;
    const char *end = reader->past_limit ? NULL : bracket_end(at_start.at);
    if (!end) {
        g_propagate_error(error, g_steal_pointer(&mistake));
        return false;
    }
    go_back(reader, &start);
    *scanner = at_start;
    document_mark_origin(reader->document, start.out.line, scanner->file, scanner->line);
    g_autofree char *text = g_strndup(scanner->at, (size_t)(end - scanner->at));
    document_add_mistake(reader->document, text, start.out.line, mistake->message, false);
    scanner_advance(scanner, end, false);
    return true;
}

static bool check_entry_count(DocumentReader *reader, const char *file, GError **error)
{
    reader->past_limit = document_entries(reader->document)->len > CONFIG_MAX_ENTRIES;
    return !reader->past_limit ||
           FAIL(error, ERROR_USAGE, "%s: `tables` has more entries than the limit of %d", file, CONFIG_MAX_ENTRIES);
}

/* Up to the list's ) or the file's end. Commas are optional, so that a file need not know whether another follows. */
static bool read_entries(DocumentReader *reader, ConfigScanner *scanner, GError **error)
{
    bool read = true;
    while (read && *scanner->at && *scanner->at != ')') {
        if (*scanner->at == '{')
            read = read_entry(reader, scanner, error);
        else if (*scanner->at == ',')
            scanner->at++;
        else if (scanner_is_at_blank(scanner) || is_at_include(scanner))
            read = read_token(reader, scanner, error);
        else
            read = scanner_refuse(scanner, scanner->line,
                                  "syntax error: each entry of `tables` is a { group }: look for a bracket or a quote "
                                  "that is missing, or one too many",
                                  error);
        read = read && check_entry_count(reader, scanner->file, error);
    }
    return read;
}

/* The ( of `tables = (`, if that is what comes next; else NULL. */
static const char *find_list(ConfigScanner scanner)
{
    if (strncmp(scanner.at, "tables", strlen("tables")) != 0)
        return NULL;
    g_autoptr(GString) ignored = g_string_new(NULL);
    scanner.out = &(ScannedText){.text = ignored};
    scanner.at += strlen("tables");
    while (*scanner.at == '=' || *scanner.at == ':' || scanner_is_at_blank(&scanner))
        if (!scanner_take_token(&scanner, NULL))
            return NULL;
    return *scanner.at == '(' ? scanner.at : NULL;
}

static bool read_list(DocumentReader *reader, ConfigScanner *scanner, const char *opening, GError **error)
{
    const unsigned line = scanner->line;
    if (reader->lists_read++ == 0)
        g_string_append(reader->out.text, "tables =");
    else
        g_string_append_printf(reader->out.text, LATER_TABLES "%u =", reader->lists_read);
    scanner_advance(scanner, opening, false);
    reader->among_entries = true;
    if (!scanner_take_token(scanner, error) || !read_entries(reader, scanner, error))
        return false;
    reader->among_entries = false;
    if (!*scanner->at)
        return scanner_refuse(scanner, line, "the ( of `tables` is never closed", error);
    return scanner_take_token(scanner, error);
}

static bool read_settings(DocumentReader *reader, ConfigScanner *scanner, GError **error)
{
    while (*scanner->at) {
        const char *opening = reader->out.depth == 0 ? find_list(*scanner) : NULL;
        if (!(opening ? read_list(reader, scanner, opening, error) : read_token(reader, scanner, error)))
            return false;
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

/* Leaves `text` without a BOM, and with plain line ends. */
static bool read_text(DocumentReader *reader, const char *name, GString *text, GError **error)
{
    ConfigScanner scanner = {.out = &reader->out, .line = 1};
    scanner.file = document_mark_origin(reader->document, reader->out.line, name, 1);
    reader->bytes_read += text->len;
    reader->past_limit = reader->bytes_read > CONFIG_MAX_BYTES || ++reader->files_read > CONFIG_MAX_FILES;
    if (reader->past_limit)
        return FAIL(error, ERROR_USAGE, "%s: the config passes the limit of %d MB in %d files", name,
                    CONFIG_MAX_BYTES >> 20, CONFIG_MAX_FILES);
    if (strlen(text->str) != text->len)
        return FAIL(error, ERROR_USAGE, "%s holds NUL bytes, as UTF-16 does: save it as UTF-8", name);
    unify_line_ends(text);
    static const char bom[] = "\xEF\xBB\xBF";
    if (g_str_has_prefix(text->str, bom))
        g_string_erase(text, 0, (gssize)strlen(bom));
    scanner.at = text->str;
    if (!reader->among_entries)
        return read_settings(reader, &scanner, error);
    if (!read_entries(reader, &scanner, error))
        return false;
    return !*scanner.at || scanner_refuse(&scanner, scanner.line, "syntax error: this ) closes nothing", error);
}

/* So that the names in a file of UTF-16 can still be salvaged. */
static void drop_nul_bytes(GString *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i])
            text->str[kept++] = text->str[i];
    g_string_truncate(text, kept);
}

static bool has_setting(const char *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(^|[;)}\\xff\\xfe])[ \\t]*%s\\s*[=:]", name);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* By its look, since it need not parse. */
static bool holds_only_tables(const char *text)
{
    for (const Setting *setting = config_settings; setting->name; setting++)
        if (has_setting(text, setting->name) != (strcmp(setting->name, "tables") == 0))
            return false;
    return !strstr(text, INCLUDE);
}

/* An entry's mistake may have put the scan out of step, so the first in the file is the likeliest cause. */
static void blame_first_mistake(const DocumentReader *reader, const ReaderMark *start, const char *path, GError *error)
{
    const GArray *entries = document_entries(reader->document);
    g_autofree char *prefix = g_strconcat(path, ":", NULL);
    for (guint i = start->entries; i < entries->len && !reader->past_limit; i++) {
        const char *mistake = g_array_index(entries, DocumentEntry, i).mistake;
        if (mistake && g_str_has_prefix(mistake, prefix) && g_str_has_prefix(error->message, prefix)) {
            g_free(error->message);
            error->message = g_strdup(mistake);
            return;
        }
    }
}

static bool read_included(DocumentReader *reader, const char *path, GError **error)
{
    const ReaderMark start = mark_place(reader);
    g_autoptr(GError) mistake = NULL;
    g_autoptr(GString) text = file_read_limited(path, CONFIG_MAX_BYTES, &mistake);
    const bool read = text && read_text(reader, path, text, &mistake);
    const bool has_list = reader->lists_read > start.lists_read;
    if (read && (!has_list || document_try_settings(reader->document, reader->out.text->str + start.length,
                                                    start.out.line, &mistake)))
        return true;
    blame_first_mistake(reader, &start, path, mistake);
    if (text)
        drop_nul_bytes(text);
    const bool has_only_entries = start.among_entries || (start.out.depth == 0 && text && holds_only_tables(text->str));
    if (reader->past_limit || !has_only_entries) {
        g_propagate_error(error, g_steal_pointer(&mistake));
        return false;
    }
    go_back(reader, &start);
    document_mark_origin(reader->document, start.out.line, path, 1);
    document_add_mistake(reader->document, text ? text->str : "", start.out.line, mistake->message,
                         !text || strstr(text->str, INCLUDE));
    add_line_feed(&reader->out);
    return check_entry_count(reader, path, error);
}

static Document *read_document(const char *name, GString *text, GError **error)
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GString) scanned = g_string_new(NULL);
    DocumentReader reader = {.document = document, .out = {.text = scanned, .line = 1, .brackets = "{"}};
    const ReaderMark start = mark_place(&reader);
    g_autoptr(GError) mistake = NULL;
    if (read_text(&reader, name, text, &mistake))
        return document_finish(document, scanned->str, error) ? g_steal_pointer(&document) : NULL;
    blame_first_mistake(&reader, &start, name, mistake);
    g_propagate_error(error, g_steal_pointer(&mistake));
    return NULL;
}

Document *document_read(const char *path, GError **error)
{
    g_autoptr(GString) text = file_read_limited(path, CONFIG_MAX_BYTES, error);
    return text ? read_document(path, text, error) : NULL;
}

Document *document_parse(const char *name, const char *text, GError **error)
{
    g_autoptr(GString) copy = g_string_new(text);
    return read_document(name, copy, error);
}
