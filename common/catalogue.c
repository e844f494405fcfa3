#include "common/catalogue.h"

#include "common/json_util.h"

#include <gio/gio.h>
#include <pthread.h>

#define FOLDER "/odsrecon/common/zh/"

typedef struct {
    json_t *groups;      /* as in the files, merged */
    GHashTable *entries; /* from a group's name to its CatalogueEntry */
} Catalogue;

static FormatPart parse_hole(const char *body)
{
    static const char *const names[] = {
        [PART_NUMBER] = "number", [PART_NAME] = "name", [PART_VERBATIM] = "verbatim", [PART_TEXT] = "text"};
    for (FormatPartKind kind = PART_NUMBER; kind <= PART_TEXT; kind++)
        if (g_str_equal(body, names[kind]))
            return (FormatPart){.kind = kind};
    if (strchr(body, '|'))
        return (FormatPart){.kind = PART_CHOICE, .choices = g_strsplit(body, "|", -1)};
    return (FormatPart){.kind = PART_GROUP, .text = g_strdup(body)};
}

static FormatPart parse_argument(const char *body)
{
    char *rest = NULL;
    const guint number = (guint)g_ascii_strtoull(body, &rest, 10);
    g_assert(number >= 1 && number <= MAX_FORMAT_ARGUMENTS);
    return (FormatPart){
        .kind = PART_ARGUMENT, .argument = number - 1, .choices = *rest ? g_strsplit(rest + 1, "|", -1) : NULL};
}

static GArray *parse_format(const char *format, bool is_english)
{
    GArray *parts = g_array_new(false, false, sizeof(FormatPart));
    for (guint holes = 0; *format;) {
        const char *open = strstr(format, "%{");
        FormatPart part = {.kind = PART_FIXED, .length = open ? (size_t)(open - format) : strlen(format)};
        if (part.length > 0) {
            part.text = g_strndup(format, part.length);
            format += part.length;
        } else {
            const char *close = strchr(format, '}');
            g_assert(close != NULL);
            g_autofree char *body = g_strndup(format + 2, (size_t)(close - format - 2));
            part = is_english ? parse_hole(body) : parse_argument(body);
            if (is_english)
                part.argument = holes++;
            g_assert(holes <= MAX_FORMAT_ARGUMENTS);
            format = close + 1;
        }
        g_array_append_val(parts, part);
    }
    return parts;
}

static json_t *read_files(void)
{
    json_t *groups = json_object();
    g_auto(GStrv) names = g_resources_enumerate_children(FOLDER, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_strconcat(FOLDER, *name, NULL);
        g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
        g_autoptr(json_t) file = json_loads(g_bytes_get_data(bytes, NULL), 0, NULL);
        g_assert(file != NULL);
        json_object_update_recursive(groups, file);
    }
    return groups;
}

static Catalogue catalogue;

static void load(void)
{
    catalogue = (Catalogue){.groups = read_files(), .entries = g_hash_table_new(g_str_hash, g_str_equal)};
    const char *group = NULL;
    json_t *pairs = NULL;
    json_object_foreach(catalogue.groups, group, pairs)
    {
        GPtrArray *entries = g_ptr_array_new();
        const char *english = NULL;
        json_t *chinese = NULL;
        json_object_foreach(pairs, english, chinese)
        {
            CatalogueEntry *entry = g_new(CatalogueEntry, 1);
            *entry = (CatalogueEntry){.english = parse_format(english, true),
                                      .chinese = parse_format(json_string_value(chinese), false)};
            g_ptr_array_add(entries, entry);
        }
        g_hash_table_insert(catalogue.entries, (char *)group, entries);
    }
}

/* ThreadSanitizer cannot see what g_once() orders. */
static const Catalogue *loaded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &catalogue;
}

const GPtrArray *catalogue_group(const char *name)
{
    return g_hash_table_lookup(loaded()->entries, name);
}

const char *catalogue_find(const char *group, const char *english)
{
    return json_string_value(json_object_get(json_object_get(loaded()->groups, group), english));
}
