#include "service/reports/markup.h"

#include "common/catalogue.h"
#include "common/format.h"
#include "common/translate.h"
#include "service/reports/diff_highlight.h"

#include <gio/gio.h>

typedef struct {
    FILE *out;
    Language language;
    const MarkupList *lists;
    GHashTable *files; /* from a name to its text, in the language */
} Renderer;

static void render_file(Renderer *renderer, const char *file, const json_t *values);
static void render(Renderer *renderer, const char *at, const char *end, const json_t *values);

static const json_t *look_up(const json_t *values, const char *name)
{
    if (strcmp(name, ".") == 0)
        return values;
    const char *dot = strchr(name, '.');
    return dot ? look_up(json_object_getn(values, name, (size_t)(dot - name)), dot + 1) : json_object_get(values, name);
}

static bool is_set(const json_t *value)
{
    return json_is_true(value) || json_is_object(value) || json_array_size(value) > 0 ||
           json_string_length(value) > 0 || json_number_value(value) != 0;
}

/* A character that could hide or reorder its neighbours is written as its number. */
static void write_text(FILE *out, const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character < 0x80 && strchr("<>&\"'", *text))
            fprintf(out, "&#%u;", character);
        else if (char_is_invisible(character) && !g_unichar_isspace(character))
            fprintf(out, "[U+%04X]", character);
        else
            fwrite(text, 1, (size_t)(g_utf8_next_char(text) - text), out);
    }
}

static void write_value(const Renderer *renderer, const char *tag, const json_t *values)
{
    const char *bar = strchrnul(tag, '|');
    g_autofree char *name = g_strndup(tag, (size_t)(bar - tag));
    const json_t *value = look_up(values, name);
    const char *text = json_string_value(value);
    g_autofree char *translated = *bar ? translate_phrase(renderer->language, bar + 1, text) : NULL;
    if (text)
        write_text(renderer->out, translated ? translated : text);
    else if (json_is_integer(value))
        fputs(show_count(json_integer_value(value)).text, renderer->out);
}

static const MarkupList *find_list(const Renderer *renderer, const char *name)
{
    for (const MarkupList *list = renderer->lists; list && list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}

/* The tag that closes the block whose body begins here. */
static const char *closing_tag(const char *body)
{
    for (int depth = 1;; body += 2) {
        body = strstr(body, "{{");
        g_assert(body != NULL);
        depth += (strchr("#?^", body[2]) != NULL) - (body[2] == '/');
        if (depth == 0)
            return body;
    }
}

/* Returns where the text after the block begins. */
static const char *render_block(Renderer *renderer, const char *tag, const char *body, const json_t *values)
{
    const char *end = closing_tag(body);
    g_assert(g_str_has_prefix(end + strlen("{{/"), tag + 1));
    const json_t *value = look_up(values, tag + 1);
    if (*tag != '#' && is_set(value) == (*tag == '?'))
        render(renderer, body, end, values);
    if (*tag == '#' && json_is_object(value))
        render(renderer, body, end, value);
    for (size_t i = 0; *tag == '#' && i < json_array_size(value); i++)
        render(renderer, body, end, json_array_get(value, i));
    const MarkupList *list = *tag == '#' ? find_list(renderer, tag + 1) : NULL;
    for (json_t *item = NULL; list && (item = list->next(list->context)); json_decref(item))
        render(renderer, body, end, item);
    return end + strlen("{{}}") + strlen(tag);
}

static void render(Renderer *renderer, const char *at, const char *end, const json_t *values)
{
    for (const char *open = NULL; (open = memmem(at, (size_t)(end - at), "{{", 2));) {
        fwrite(at, 1, (size_t)(open - at), renderer->out);
        g_autofree char *tag = g_strndup(open + 2, strcspn(open + 2, "}"));
        at = open + strlen("{{}}") + strlen(tag);
        if (*tag == '>')
            render_file(renderer, tag + 1, values);
        else if (strchr("#?^", *tag))
            at = render_block(renderer, tag, at, values);
        else
            write_value(renderer, tag, values);
    }
    fwrite(at, 1, (size_t)(end - at), renderer->out);
}

/* A file's last line feed is left out, since it would show inside a value. */
static char *load_file(const char *file, Language language)
{
    g_autofree char *path = g_strconcat("/odsrecon/service/reports/pages/", file, NULL);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    const char *at = g_bytes_get_data(bytes, NULL);
    GString *text = g_string_new(NULL);
    for (const char *open = NULL; (open = strstr(at, "[["));) {
        const char *close = strstr(open, "]]");
        g_assert(close != NULL);
        g_autofree char *english = g_strndup(open + 2, (size_t)(close - open - 2));
        const char *translated = language == LANGUAGE_ZH ? catalogue_find("page", english) : NULL;
        g_string_append_len(text, at, open - at);
        g_string_append(text, translated ? translated : english);
        at = close + 2;
    }
    g_string_append(text, at);
    return g_string_free(g_string_truncate(text, text->len - 1), false);
}

static void render_file(Renderer *renderer, const char *file, const json_t *values)
{
    if (!g_hash_table_contains(renderer->files, file))
        g_hash_table_insert(renderer->files, g_strdup(file), load_file(file, renderer->language));
    const char *text = g_hash_table_lookup(renderer->files, file);
    render(renderer, text, text + strlen(text), values);
}

void markup_write(FILE *out, Language language, const char *file, const json_t *values, const MarkupList *lists)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Renderer renderer = {.out = out, .language = language, .lists = lists, .files = files};
    render_file(&renderer, file, values);
    fputc('\n', out);
}
