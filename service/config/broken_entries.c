#include "service/config/broken_entries.h"

#include "checks/plan/relation.h"
#include "common/names.h"
#include "common/template.h"
#include "service/config/connections.h"
#include "service/config/table_entry.h"

#include <string.h>

enum { MISTAKES_SHOWN = 3 };

static const char *keep(const Config *config, char *text)
{
    return settings_keep(config->reader, text, g_free);
}

static const Setting *setting_named(const char *name)
{
    for (const Setting *setting = table_settings; name && setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

/*
 * Takes `nmae = "orders"` for the name, and so for the others that say which table is meant and whose it is. Failing
 * that, the name is the first stray text with no colon: a URL may hold a password.
 */
static void read_misspelt(const Config *config, TableConfig *entry)
{
    static const char *const telling[] = {"name", "id", "source", "owner", "level", NULL};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Setting *setting = table_settings; setting->name; setting++)
        g_ptr_array_add(names, (char *)setting->name);
    const char *stray_text = NULL;
    for (int i = 0; i < config_setting_length(entry->node); i++) {
        const config_setting_t *member = config_setting_get_elem(entry->node, (unsigned)i);
        const char *text = config_setting_get_string(member);
        if (!text || !*text || setting_named(config_setting_name(member)))
            continue;
        const char *meant = names_nearest(names, config_setting_name(member));
        const bool tells = meant && g_strv_contains(telling, meant) && !config_setting_get_member(entry->node, meant);
        if (!(tells && setting_parse(config->reader, setting_named(meant), text, entry, NULL)) && !stray_text &&
            !strchr(text, ':'))
            stray_text = text;
    }
    if (!entry->spec.name)
        entry->spec.name = stray_text;
}

static const char *source_of(const Config *config, const TableConfig *entry)
{
    if (entry->baseline == BASELINE_NONE)
        return entry->target_name;
    const config_setting_t *section = config->nodes.connections;
    const char *pattern = entry->source_names ? entry->source_names[0] : NULL;
    for (int i = 0; pattern && section && config_setting_is_group(section) && i < config_setting_length(section); i++) {
        const char *name = config_setting_name(config_setting_get_elem(section, (unsigned)i));
        if (connection_is_named(pattern, name))
            return name;
    }
    return NULL;
}

static void split_source(const TableSpec *spec, char **schema, char **folded_name)
{
    g_autofree char *qualified = relation_table_name(spec, SOURCE);
    g_autofree char *name = NULL;
    name_split(qualified, schema, &name);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    *folded_name = g_utf8_casefold(valid, -1);
}

static void identify(Config *config, BrokenEntry *broken)
{
    TableSpec *spec = &broken->table.spec;
    broken->source = source_of(config, &broken->table);
    g_autofree char *id = template_replace(spec->id, "source", broken->source ? broken->source : "*", NULL);
    if (!spec->name) {
        broken->kind = BROKEN_NAMELESS;
        broken->id = strstr(id, "{name}") ? NULL : keep(config, g_steal_pointer(&id));
        broken->subject = broken->id ? broken->id : keep(config, settings_place(config->reader, broken->table.node));
        return;
    }
    table_glob_move_schema(spec, config->strings);
    broken->kind = name_is_glob(spec->name) ? BROKEN_GLOB : BROKEN_TABLE;
    broken->subject = keep(config, template_replace(id, "name", spec->name, NULL));
    broken->id = broken->kind == BROKEN_GLOB ? keep(config, g_steal_pointer(&id)) : broken->subject;
    char *schema = NULL;
    char *name = NULL;
    split_source(spec, &schema, &name);
    broken->source_schema = keep(config, schema);
    broken->source_name = keep(config, name);
}

/* A mask that could not be read may be meant for any column. */
static void settle_masks(BrokenEntry *broken, const GPtrArray *mistakes)
{
    static char *every_column[] = {"*", NULL};
    if (!table_config_sets(&broken->table, "mask_columns"))
        broken->table.spec.mask_columns = NULL;
    for (guint i = 0; i < mistakes->len; i++)
        if (strstr(mistakes->pdata[i], "mask") || strstr(mistakes->pdata[i], "profile"))
            broken->table.spec.mask_columns = every_column;
}

static char *join_mistakes(const GPtrArray *mistakes)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(mistakes->len, MISTAKES_SHOWN); i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", (const char *)mistakes->pdata[i]);
    if (mistakes->len > MISTAKES_SHOWN)
        g_string_append(text, "; and more, which `odsrecon validate` lists");
    return g_string_free(text, false);
}

BrokenEntry *broken_entry_add(Config *config, const TableConfig *entry, const GPtrArray *mistakes)
{
    BrokenEntry *broken = g_new0(BrokenEntry, 1);
    broken->table = *entry;
    broken->table.spec.sources = NULL;
    broken->table.spec.target = NULL;
    broken->table.spec.grain = entry->every == EVERY_HOUR ? GRAIN_HOUR : entry->partition.grain;
    read_misspelt(config, &broken->table);
    identify(config, broken);
    settle_masks(broken, mistakes);
    config_add_mistakes(config, mistakes);
    broken->message = keep(config, join_mistakes(mistakes));
    g_ptr_array_add(config->broken, broken);
    return broken;
}

void broken_entry_add_unread(Config *config, const TableConfig *entry, const GPtrArray *mistakes)
{
    BrokenEntry *broken = broken_entry_add(config, entry, mistakes);
    broken->kind = BROKEN_GLOB;
    broken->id = "{name}";
    broken->table.spec.name = broken->source_name = "*";
    broken->source = broken->source_schema = NULL;
    broken->table.position = -1;
}

const BrokenEntry *broken_entry_with_id(const Config *config, const char *id)
{
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        if (broken->kind != BROKEN_GLOB && broken->id && g_ascii_strcasecmp(broken->id, id) == 0)
            return broken;
    }
    return NULL;
}

const BrokenEntry *broken_entry_nameless(const Config *config)
{
    for (guint i = 0; i < config->broken->len; i++)
        if (!((const BrokenEntry *)config->broken->pdata[i])->id)
            return config->broken->pdata[i];
    return NULL;
}

static bool may_be_in_one_place(const BrokenEntry *broken, const TableConfig *table, const char *schema)
{
    if (broken->source && strcmp(broken->source, table_entry_source(table)) != 0)
        return false;
    return !broken->source_schema || !schema || name_equal_any_case(broken->source_schema, schema);
}

static bool gives_id(const BrokenEntry *broken, const char *id)
{
    if (broken->kind != BROKEN_GLOB)
        return broken->id && strchr(broken->id, '*') && name_matches(broken->id, id);
    g_autofree char *ids = template_replace(broken->id, "name", broken->table.spec.name, NULL);
    return name_matches(ids, id);
}

/* `schema` and `name` are from split_source(). */
static bool covers(const BrokenEntry *broken, const TableConfig *table, const char *schema, const char *name)
{
    if (broken->kind == BROKEN_NAMELESS)
        return false;
    const bool named_alike =
        broken->kind == BROKEN_GLOB ? name_matches(broken->source_name, name) : strcmp(broken->source_name, name) == 0;
    return named_alike && may_be_in_one_place(broken, table, schema);
}

const BrokenEntry *broken_entry_for(const Config *config, const TableConfig *table)
{
    const BrokenEntry *with_id = broken_entry_with_id(config, table->spec.id);
    if (with_id || config->broken->len == 0)
        return with_id;
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    split_source(&table->spec, &schema, &name);
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        const bool comes_first = broken->kind == BROKEN_TABLE || broken->table.position < table->position;
        const bool covered = covers(broken, table, schema, name);
        if (covered && comes_first)
            return broken;

        /* Only the source could say which of two globs an id comes from, unless both would take the same table. */
        g_autofree char *same_id = covered ? template_replace(broken->id, "name", table->spec.name, NULL) : NULL;
        if (table->assumed && gives_id(broken, table->spec.id) && g_strcmp0(same_id, table->spec.id) != 0)
            return broken;
    }
    return NULL;
}

const BrokenEntry *broken_glob_giving(const Config *config, const char *id)
{
    for (guint i = 0; i < config->broken->len; i++)
        if (gives_id(config->broken->pdata[i], id))
            return config->broken->pdata[i];
    return NULL;
}

bool broken_entry_masks(const BrokenEntry *broken, const TableConfig *table)
{
    if (!broken->table.spec.mask_columns || broken->kind == BROKEN_TABLE)
        return false;
    if (broken->kind == BROKEN_NAMELESS)
        return table->discovered;
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    split_source(&table->spec, &schema, &name);
    return covers(broken, table, schema, name);
}

bool broken_entry_is_selected(const BrokenEntry *broken, const char *pattern)
{
    return name_matches(pattern, broken->subject) || strcmp(pattern, broken->subject) == 0;
}

bool broken_entry_may_match(const BrokenEntry *broken, const char *glob)
{
    if (broken_entry_is_selected(broken, glob))
        return true;
    if (broken->kind != BROKEN_GLOB)
        return false;
    g_autofree char *ids = template_replace(broken->id, "name", broken->table.spec.name, NULL);
    return table_globs_may_overlap(glob, ids);
}

TableResult *broken_entry_result(const BrokenEntry *broken)
{
    TableSpec spec = broken->table.spec;
    spec.id = broken->subject;
    TableResult *result = result_new(&spec, NULL);
    g_autoptr(GError) mistake = NULL;
    error_set(&mistake, ERROR_USAGE, "%s", broken->message);
    result_fail(result, mistake);
    result->unreachable = g_strdup(broken->connection);
    return result;
}
