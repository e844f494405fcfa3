#include "service/config/effective_settings.h"

#include "checks/model/result.h"
#include "common/json_util.h"
#include "common/secret.h"
#include "service/config/rule_settings.h"
#include "service/config/setting_text.h"
#include "service/config/table_links.h"

enum { MAX_SHOWN_ITEMS = 50 };

/* A setting's node in the entry, a profile or `defaults`. */
typedef struct {
    const config_setting_t *node;
    const char *profile; /* or NULL */
    bool from_defaults;
} WrittenSetting;

typedef struct {
    bool with_sql;
    json_t *written;
    json_t *built_in;
} SettingsListing;

/* WrittenSetting: the groups that give the table its settings, the one that wins first. */
static GArray *table_layers(const Config *config, const TableConfig *table)
{
    GArray *layers = g_array_new(false, false, sizeof(WrittenSetting));
    g_array_append_val(layers, ((WrittenSetting){.node = table->node}));
    for (guint i = table->profiles->len; i-- > 0;) {
        const config_setting_t *node = table->profiles->pdata[i];
        const WrittenSetting profile = {.node = node, .profile = config_setting_name(node)};
        g_array_append_val(layers, profile);
    }
    if (config->nodes.defaults)
        g_array_append_val(layers, ((WrittenSetting){.node = config->nodes.defaults, .from_defaults = true}));
    return layers;
}

/* The member of each layer that has it. */
static GArray *members_named(const GArray *layers, const char *name)
{
    GArray *members = g_array_new(false, false, sizeof(WrittenSetting));
    for (guint i = 0; i < layers->len; i++) {
        WrittenSetting member = g_array_index(layers, WrittenSetting, i);
        member.node = config_setting_get_member(member.node, name);
        if (member.node)
            g_array_append_val(members, member);
    }
    return members;
}

/* The only text of several lines that is no SQL is the reason for a table's level. */
static bool is_hidden(const Setting *setting, bool with_sql)
{
    return setting->secret || (!with_sql && setting->multiline && !g_str_equal(setting->name, "reason"));
}

static void append_written(GString *out, const config_setting_t *node, const Setting *setting, bool with_sql);

static void append_members(GString *out, const config_setting_t *group, const Setting *members,
                           const char *const *left_out, bool with_sql)
{
    const char *separator = "";
    for (const Setting *member = members; member->name; member++) {
        const config_setting_t *node = config_setting_get_member(group, member->name);
        if (!node || (left_out && g_strv_contains(left_out, member->name)))
            continue;
        g_string_append_printf(out, "%s%s = ", separator, member->name);
        append_written(out, node, member, with_sql);
        separator = "; ";
    }
}

static void append_items(GString *out, const config_setting_t *list, const Setting *setting, bool with_sql)
{
    const int count = config_setting_length(list);
    for (int i = 0; i < MIN(count, MAX_SHOWN_ITEMS); i++) {
        g_string_append(out, i > 0 ? ", " : "");
        append_written(out, config_setting_get_elem(list, (unsigned)i), setting, with_sql);
    }
    if (count > MAX_SHOWN_ITEMS)
        g_string_append_printf(out, ", … (%d)", count);
}

/* A list may stand for one of its setting's members: `partition` takes the columns of its `source`. */
static const Setting *members_for(const config_setting_t *group, const Setting *setting)
{
    const bool is_item = !config_setting_name(group);
    return is_item && setting->members->members ? setting->members->members : setting->members;
}

static void append_written(GString *out, const config_setting_t *node, const Setting *setting, bool with_sql)
{
    if (is_hidden(setting, with_sql)) {
        g_string_append(out, MASKED);
    } else if (config_setting_is_group(node)) {
        g_string_append(out, "{ ");
        append_members(out, node, members_for(node, setting), NULL, with_sql);
        g_string_append(out, " }");
    } else if (config_setting_is_aggregate(node)) {
        g_string_append_c(out, '[');
        append_items(out, node, setting, with_sql);
        g_string_append_c(out, ']');
    } else if (config_setting_type(node) == CONFIG_TYPE_BOOL) {
        g_string_append(out, config_setting_get_bool(node) ? "true" : "false");
    } else {
        g_string_append(out, config_setting_get_string(node));
    }
}

static json_t *value_json(const char *text, const WrittenSetting *written)
{
    g_autofree char *scrubbed = secret_scrub(text);
    g_autofree char *valid = g_utf8_make_valid(scrubbed, -1);
    return json_pack("{ss sb ss?}", "text", valid, "from_defaults", written && written->from_defaults, "profile",
                     written ? written->profile : NULL);
}

static json_t *written_json(const WrittenSetting *written, const Setting *setting, bool with_sql)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_written(text, written->node, setting, with_sql);
    return value_json(text->str, written);
}

static bool has_reference(const config_setting_t *node)
{
    for (int i = 0; i < config_setting_length(node); i++)
        if (has_reference(config_setting_get_elem(node, (unsigned)i)))
            return true;
    const char *text = config_setting_get_string(node);
    return text && strstr(text, "${");
}

/* What the table has, if that may be shown. It can differ from what was written: a glob's name, `signal`. */
static char *worked_out_text(const Setting *setting, const void *record, const GArray *written, bool with_sql)
{
    for (guint i = 0; i < written->len; i++)
        if (has_reference(g_array_index(written, WrittenSetting, i).node))
            return NULL;
    if (is_hidden(setting, with_sql) || (setting->type == SETTING_DURATION && written->len > 0))
        return NULL;
    if (setting->type == SETTING_DURATION && *(const GTimeSpan *)((const char *)record + setting->offset) <= 0)
        return NULL;
    char *text = setting_text(setting, record);
    if (text && (!*text || (written->len == 0 && g_str_equal(text, "0"))))
        g_clear_pointer(&text, g_free);
    return text;
}

static json_t *setting_values(const Setting *setting, const void *record, const GArray *written, bool with_sql)
{
    json_t *values = json_array();
    g_autofree char *text = worked_out_text(setting, record, written, with_sql);
    const WrittenSetting *first = written->len > 0 ? &g_array_index(written, WrittenSetting, 0) : NULL;
    if (text) {
        json_array_append_new(values, value_json(text, first));
    } else if (first) {
        for (guint i = 0; i < (setting->adds_up ? written->len : 1); i++)
            json_array_append_new(values, written_json(first + i, setting, with_sql));
    } else if (setting->fallback) {
        json_array_append_new(values, value_json(setting->fallback, NULL));
    }
    return values;
}

static void list_settings(SettingsListing *listing, const char *prefix, const Setting *settings, const void *record,
                          const GArray *layers)
{
    for (const Setting *setting = settings; setting->name; setting++) {
        g_autoptr(GArray) written = members_named(layers, setting->name);
        g_autofree char *name = prefix ? g_strconcat(prefix, ".", setting->name, NULL) : g_strdup(setting->name);
        if (setting->type == SETTING_GROUP) {
            list_settings(listing, name, setting->members, (const char *)record + setting->offset, written);
        } else if (setting->members != rule_settings) {
            g_autoptr(json_t) values = setting_values(setting, record, written, listing->with_sql);
            if (json_array_size(values) > 0)
                json_array_append_new(written->len > 0 ? listing->written : listing->built_in,
                                      json_pack("{ss sO}", "name", name, "values", values));
        }
    }
}

json_t *effective_settings_json(const Config *config, const TableConfig *table, bool with_sql)
{
    SettingsListing listing = {.with_sql = with_sql, .written = json_array(), .built_in = json_array()};
    g_autoptr(GArray) layers = table_layers(config, table);
    list_settings(&listing, NULL, table_settings, table, layers);
    return json_pack("{so so}", "written", listing.written, "built_in", listing.built_in);
}

char *effective_side_text(const Config *config, const TableConfig *table, Side side)
{
    g_autoptr(GArray) layers = table_layers(config, table);
    g_autoptr(GArray) written = members_named(layers, side == SOURCE ? "source_table" : "target_table");
    const config_setting_t *node = written->len > 0 ? g_array_index(written, WrittenSetting, 0).node : NULL;
    TableSpec spec = table->spec;
    if (node && has_reference(node))
        spec.side[side].table = config_setting_get_string(node);
    g_autofree char *text = table_side_text(&spec, side);
    return secret_scrub(text);
}

json_t *effective_rules_json(const Config *config, const TableConfig *table, bool with_sql)
{
    static const char *const left_out[] = {"name", "severity", NULL};
    g_autoptr(GArray) layers = table_layers(config, table);
    g_autoptr(GArray) lists = members_named(layers, "rules");
    json_t *values = json_array();
    for (guint i = lists->len; i-- > 0;) {
        const WrittenSetting *list = &g_array_index(lists, WrittenSetting, i);
        for (int item = 0; item < config_setting_length(list->node); item++) {
            g_autoptr(GString) text = g_string_new(NULL);
            append_members(text, config_setting_get_elem(list->node, (unsigned)item), rule_settings, left_out,
                           with_sql);
            json_array_append_new(values, value_json(text->str, list));
        }
    }
    return values;
}
