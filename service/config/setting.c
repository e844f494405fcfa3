#include "service/config/setting.h"

#include "common/names.h"
#include "common/secret.h"
#include "service/config/expand.h"
#include "service/config/scalar.h"

#include <string.h>

enum { MAX_PROBLEMS = 1000 };

typedef struct {
    void *data;
    GDestroyNotify destroy;
} OwnedValue;

struct SettingsReader {
    const Document *document; /* NULL while flags are read */
    GPtrArray *problems;
    GPtrArray *lenient_sections;
    guint skipped;
    GArray *kept;
};

SettingsReader *settings_reader_new(void)
{
    SettingsReader *reader = g_new0(SettingsReader, 1);
    reader->problems = g_ptr_array_new_with_free_func(g_free);
    reader->lenient_sections = g_ptr_array_new_with_free_func(g_free);
    reader->kept = g_array_new(false, false, sizeof(OwnedValue));
    return reader;
}

void settings_reader_free(SettingsReader *reader)
{
    if (!reader)
        return;
    for (guint i = reader->kept->len; i-- > 0;) {
        const OwnedValue *kept = &g_array_index(reader->kept, OwnedValue, i);
        kept->destroy(kept->data);
    }
    g_array_unref(reader->kept);
    g_ptr_array_unref(reader->lenient_sections);
    g_ptr_array_unref(reader->problems);
    g_free(reader);
}

void *settings_keep(SettingsReader *reader, void *data, GDestroyNotify destroy)
{
    OwnedValue kept = {.data = data, .destroy = destroy};
    if (data)
        g_array_append_val(reader->kept, kept);
    return data;
}

const Document *settings_open(SettingsReader *reader, const char *path, GError **error)
{
    reader->document = settings_keep(reader, document_read(path, error), (GDestroyNotify)document_free);
    return reader->document;
}

/* thresholds.rows.warning: the names back to the nearest list. */
static void append_path(GString *out, const config_setting_t *node)
{
    const config_setting_t *parent = config_setting_parent(node);
    if (config_setting_name(parent)) {
        append_path(out, parent);
        if (config_setting_name(node))
            g_string_append_c(out, '.');
    }
    if (config_setting_name(node))
        g_string_append(out, config_setting_name(node));
}

char *settings_message(const SettingsReader *reader, const config_setting_t *node, const char *text)
{
    g_autoptr(GString) message = g_string_new(NULL);
    if (reader->document) {
        g_autofree char *place = document_place(reader->document, node);
        g_string_append_printf(message, "%s: ", place);
        if (!config_setting_is_root(node)) {
            append_path(message, node);
            g_string_append(message, ": ");
        }
    }
    return secret_scrub(g_string_append(message, text)->str);
}

char *settings_place(const SettingsReader *reader, const config_setting_t *node)
{
    return document_place(reader->document, node);
}

void settings_problem(SettingsReader *reader, const config_setting_t *node, const char *format, ...)
{
    if (reader->problems->len >= MAX_PROBLEMS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->problems, settings_message(reader, node, text));
}

const GPtrArray *settings_problems(const SettingsReader *reader)
{
    return reader->problems;
}

GPtrArray *settings_take_problems(SettingsReader *reader, guint first)
{
    GPtrArray *taken = g_ptr_array_new_with_free_func(g_free);
    while (reader->problems->len > first)
        g_ptr_array_add(taken, g_ptr_array_steal_index(reader->problems, first));
    return taken;
}

guint settings_count_skipped(const SettingsReader *reader)
{
    return reader->skipped;
}

char *settings_suggest(const GPtrArray *names, const char *wanted)
{
    const char *nearest = names_nearest(names, wanted);
    return nearest ? g_strdup_printf(". Did you mean %s?", nearest) : g_strdup("");
}

void settings_allow_absent_secrets(SettingsReader *reader, const char *section)
{
    g_ptr_array_add(reader->lenient_sections, g_strdup(section));
}

static bool is_in_lenient_section(const SettingsReader *reader, const config_setting_t *node)
{
    while (!config_setting_is_root(config_setting_parent(node)))
        node = config_setting_parent(node);
    return g_ptr_array_find_with_equal_func(reader->lenient_sections, config_setting_name(node), g_str_equal, NULL);
}

static bool has_control_character(const char *text)
{
    while (*text && !g_ascii_iscntrl(*text))
        text++;
    return *text != '\0';
}

static const char *node_text(SettingsReader *reader, const config_setting_t *node, const Setting *setting)
{
    if (config_setting_type(node) == CONFIG_TYPE_BOOL && setting->type == SETTING_SWITCH)
        return config_setting_get_bool(node) ? "true" : "false";
    const char *text = config_setting_get_string(node);
    if (!text) {
        settings_problem(reader, node, "this must be %s",
                         setting->type == SETTING_SWITCH ? "true or false" : "one number, or one text in quotes");
        return NULL;
    }
    if (!g_utf8_validate(text, -1, NULL) || (!setting->multiline && has_control_character(text))) {
        settings_problem(reader, node, "this holds a line end, a tab or the like: write \\\\ for a backslash");
        return NULL;
    }
    if (!strstr(text, "${"))
        return text;
    g_autoptr(GError) error = NULL;
    /* The sign-off page shows a flag as it was typed, so a server's error must not spell out the variables of its SQL.
     */
    const bool is_sql_of_flag = setting->multiline && !reader->document;
    text = settings_keep(reader, (is_sql_of_flag ? expand_references_as_secrets : expand_references)(text, &error),
                         g_free);
    if (text)
        return text;
    if (!is_in_lenient_section(reader, node) || !expand_is_well_formed(config_setting_get_string(node))) {
        settings_problem(reader, node, "%s", error->message);
        return NULL;
    }
    reader->skipped += !setting->multiline;
    return setting->multiline ? "null" : NULL;
}

const char *settings_text(SettingsReader *reader, const config_setting_t *node, bool secret)
{
    const char *text = node_text(reader, node, &(Setting){.type = SETTING_TEXT});
    if (secret)
        secret_register(text);
    return text;
}

static void read_scalar(SettingsReader *reader, const config_setting_t *node, const Setting *setting, void *field)
{
    const char *text = node_text(reader, node, setting);
    g_autoptr(GError) error = NULL;
    if (text && !*text && !setting->secret)
        settings_problem(reader, node, "this is empty: give it a value, or leave it out");
    else if (text && !scalar_parse(reader, setting, text, field, &error))
        settings_problem(reader, node, "%s", error->message);
}

static void read_list(SettingsReader *reader, const config_setting_t *node, const Setting *setting, char ***field)
{
    bool several = config_setting_is_array(node) || config_setting_is_list(node);
    unsigned count = several ? (unsigned)config_setting_length(node) : 1;
    const unsigned inherited = setting->adds_up && *field ? g_strv_length(*field) : 0;
    char **items = settings_keep(reader, g_new0(char *, inherited + count + 1), g_free);
    for (unsigned i = 0; i < inherited; i++)
        items[i] = (*field)[i];
    Setting item = *setting;
    item.type = SETTING_TEXT;
    for (unsigned i = 0, filled = inherited; i < count; i++) {
        read_scalar(reader, several ? config_setting_get_elem(node, i) : node, &item, &items[filled]);
        filled += items[filled] != NULL;
    }
    *field = items;
}

static void read_setting(SettingsReader *reader, const config_setting_t *node, const Setting *setting, void *record)
{
    void *field = (char *)record + setting->offset;
    if (setting->type == SETTING_GROUP)
        settings_read(reader, node, setting->members, field);
    else if (setting->type == SETTING_LIST)
        read_list(reader, node, setting, field);
    else if (setting->read)
        setting->read(reader, node, field);
    else
        read_scalar(reader, node, setting, field);
}

static void report_unknown(SettingsReader *reader, const config_setting_t *node, const Setting *settings)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; settings->name; settings++)
        g_ptr_array_add(names, (char *)settings->name);
    g_autofree char *suggestion = settings_suggest(names, config_setting_name(node));
    settings_problem(reader, node, "unknown setting%s", suggestion);
}

void settings_read(SettingsReader *reader, const config_setting_t *group, const Setting *settings, void *record)
{
    if (!config_setting_is_group(group)) {
        settings_problem(reader, group, "this must be a group, such as { %s = …; }", settings->name);
        return;
    }
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *node = config_setting_get_elem(group, (unsigned)i);
        const Setting *setting = settings;
        while (setting->name && strcmp(setting->name, config_setting_name(node)) != 0)
            setting++;
        if (setting->name)
            read_setting(reader, node, setting, record);
        else
            report_unknown(reader, node, settings);
    }
    for (; settings->name; settings++)
        if (settings->required && !config_setting_get_member(group, settings->name))
            settings_problem(reader, group, "%s is missing", settings->name);
}

bool settings_expect_list(SettingsReader *reader, const config_setting_t *node)
{
    if (config_setting_is_list(node) || (config_setting_is_array(node) && config_setting_length(node) == 0))
        return true;
    settings_problem(reader, node, "this must be a list of groups, such as ( { … }, { … } )");
    return false;
}

void settings_default(SettingsReader *reader, const Setting *settings, void *record)
{
    for (; settings->name; settings++) {
        if (settings->type == SETTING_GROUP)
            settings_default(reader, settings->members, (char *)record + settings->offset);
        else if (settings->fallback && !setting_parse(reader, settings, settings->fallback, record, NULL))
            g_error("the default of %s is not valid", settings->name);
    }
}

static bool parse_as_in_a_file(SettingsReader *reader, const Setting *setting, const char *text, void *record,
                               GError **error)
{
    bool bracketed = *text && strchr("{([", *text);
    g_autofree char *line = g_strdup_printf(bracketed ? "value = %s" : "value = \"%s\"", text);
    Document *document = settings_keep(reader, document_parse("line", line, error), (GDestroyNotify)document_free);
    if (!document)
        return false;
    guint known = reader->problems->len;
    read_setting(reader, config_setting_get_elem(document_root(document), 0), setting, record);
    return reader->problems->len == known ||
           FAIL(error, ERROR_USAGE, "%s", (const char *)g_ptr_array_index(reader->problems, known));
}

bool setting_parse(SettingsReader *reader, const Setting *setting, const char *text, void *record, GError **error)
{
    if (setting->read)
        return parse_as_in_a_file(reader, setting, text, record, error);
    const char *kept = settings_keep(reader, setting->secret ? expand_references(text, error) : g_strdup(text), g_free);
    if (!kept)
        return false;
    return scalar_parse(reader, setting, kept, (char *)record + setting->offset, error);
}
