#include "service/config/document_builder.h"

#include "service/config/entry_salvage.h"

#include <string.h>

/* From this line of the preprocessed text on, lines come from `file`. */
typedef struct {
    const char *file;
    unsigned first_line;
    unsigned line_in_file;
} LineOrigin;

struct Document {
    config_t tree;
    GPtrArray *entry_trees; /* config_t; the hook of each root is the line on which its text begins */
    GArray *entries;
    GArray *origins;
    GPtrArray *warnings;
    GStringChunk *strings;
    GChecksum *checksum;
    const char *digest;
};

static void tree_free(config_t *tree)
{
    config_destroy(tree);
    g_free(tree);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(config_t, tree_free)

static config_t *tree_new(void)
{
    config_t *tree = g_new(config_t, 1);
    config_init(tree);
    return tree;
}

Document *document_new(void)
{
    Document *document = g_new0(Document, 1);
    config_init(&document->tree);
    document->entry_trees = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    document->entries = g_array_new(false, false, sizeof(DocumentEntry));
    document->origins = g_array_new(false, false, sizeof(LineOrigin));
    document->warnings = g_ptr_array_new_with_free_func(g_free);
    document->strings = g_string_chunk_new(256);
    document->checksum = g_checksum_new(G_CHECKSUM_SHA256);
    return document;
}

void document_free(Document *document)
{
    if (!document)
        return;
    config_destroy(&document->tree);
    g_ptr_array_unref(document->entry_trees);
    g_array_unref(document->entries);
    g_array_unref(document->origins);
    g_ptr_array_unref(document->warnings);
    g_string_chunk_free(document->strings);
    g_checksum_free(document->checksum);
    g_free(document);
}

const char *document_mark_origin(Document *document, unsigned line, const char *file, unsigned line_in_file)
{
    GArray *origins = document->origins;
    while (origins->len > 0 && g_array_index(origins, LineOrigin, origins->len - 1).first_line >= line)
        g_array_set_size(origins, origins->len - 1);
    const LineOrigin origin = {
        .file = g_string_chunk_insert_const(document->strings, file), .first_line = line, .line_in_file = line_in_file};
    g_array_append_val(origins, origin);
    return origin.file;
}

void document_add_warning(Document *document, char *warning)
{
    g_ptr_array_add(document->warnings, warning);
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

static bool parse(const Document *document, config_t *tree, const char *text, unsigned line, GError **error)
{
    if (config_read_string(tree, text))
        return true;
    unsigned lines = 1;
    for (const char *at = text; *at; at++)
        lines += *at == '\n' && at[1];
    g_autofree char *place = place_of_line(document, line - 1 + MIN((unsigned)config_error_line(tree), lines));
    const char *problem = config_error_text(tree);
    bool syntax = strcmp(problem, "syntax error") == 0;
    return FAIL(error, ERROR_USAGE, "%s: %s%s", place, problem,
                syntax ? ": look for a missing comma, bracket or quote. Text goes in double quotes, a switch is true "
                         "or false, and a name begins with a letter"
                       : "");
}

/* Takes the tree. */
static void add_entries(Document *document, config_t *tree, unsigned line, DocumentEntry entry)
{
    g_ptr_array_add(document->entry_trees, tree);
    config_setting_set_hook(config_root_setting(tree), GUINT_TO_POINTER(line));
    const config_setting_t *list = config_lookup(tree, "tables");
    for (int i = 0; i < config_setting_length(list); i++) {
        entry.node = config_setting_get_elem(list, (unsigned)i);
        g_array_append_val(document->entries, entry);
    }
}

bool document_add_entry(Document *document, const char *text, unsigned line, GError **error)
{
    g_autoptr(config_t) tree = tree_new();
    g_autofree char *listed = g_strconcat("tables = (", text, ");", NULL);
    if (!parse(document, tree, listed, line, error))
        return false;
    g_checksum_update(document->checksum, (const guchar *)text, -1);
    add_entries(document, g_steal_pointer(&tree), line, (DocumentEntry){0});
    return true;
}

void document_add_mistake(Document *document, const char *text, unsigned line, const char *mistake, bool is_unread)
{
    config_t *tree = tree_new();
    config_setting_t *list = config_setting_add(config_root_setting(tree), "tables", CONFIG_TYPE_LIST);
    entries_salvage(text, list);
    if (is_unread || config_setting_length(list) == 0)
        config_setting_add(list, NULL, CONFIG_TYPE_GROUP);
    add_entries(document, tree, line, (DocumentEntry){.mistake = g_string_chunk_insert(document->strings, mistake)});
    g_array_index(document->entries, DocumentEntry, document->entries->len - 1).is_unread = is_unread;
}

void document_drop_entries(Document *document, guint count)
{
    g_array_set_size(document->entries, count);
}

bool document_try_settings(const Document *document, const char *text, unsigned line, GError **error)
{
    g_autoptr(config_t) tree = tree_new();
    return parse(document, tree, text, line, error);
}

bool document_finish(Document *document, const char *text, GError **error)
{
    g_checksum_update(document->checksum, (const guchar *)text, -1);
    document->digest = g_checksum_get_string(document->checksum);
    if (!parse(document, &document->tree, text, 1, error))
        return false;
    config_setting_t *root = config_root_setting(&document->tree);
    for (unsigned i = (unsigned)config_setting_length(root); i-- > 0;) {
        const config_setting_t *member = config_setting_get_elem(root, i);
        if (g_str_has_prefix(config_setting_name(member), LATER_TABLES) && config_setting_is_list(member) &&
            config_setting_length(member) == 0)
            config_setting_remove_elem(root, i);
    }
    return true;
}

const config_setting_t *document_root(const Document *document)
{
    return config_root_setting(&document->tree);
}

const GArray *document_entries(const Document *document)
{
    return document->entries;
}

const GPtrArray *document_warnings(const Document *document)
{
    return document->warnings;
}

const char *document_digest(const Document *document)
{
    return document->digest;
}

unsigned document_line(const config_setting_t *node)
{
    const config_setting_t *root = node;
    while (!config_setting_is_root(root))
        root = config_setting_parent(root);
    const unsigned first_line = GPOINTER_TO_UINT(config_setting_get_hook(root));
    const unsigned line = config_setting_source_line(node);
    return first_line ? first_line + MAX(line, 1) - 1 : line;
}

char *document_place(const Document *document, const config_setting_t *node)
{
    return place_of_line(document, document_line(node));
}
