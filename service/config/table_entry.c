#include "service/config/table_entry.h"

#include "checks/plan/relation.h"
#include "common/names.h"
#include "common/template.h"
#include "service/config/store_url.h"

#include <string.h>

/* A line of an index takes 2,704 bytes, and holds the partition and the sync too. */
enum { MAX_ID_BYTES = 2500, KEPT_ID_CHARACTERS = 60 };

bool table_entry_is_glob(const TableConfig *entry)
{
    return name_is_glob(entry->spec.name);
}

const char *table_entry_source(const TableConfig *entry)
{
    return db_pool_spec(entry->spec.sources->pdata[0])->name;
}

char *table_entry_id(const TableConfig *entry, const char *name)
{
    return template_replace(entry->spec.id, "source", table_entry_source(entry), "name", name, NULL);
}

char *table_id_fitted(const Config *config, const char *id)
{
    if (strlen(id) <= MAX_ID_BYTES || store_sqlite_path(config->history))
        return g_strdup(id);
    g_autofree char *valid = g_utf8_make_valid(id, -1);
    g_autofree char *head = g_utf8_substring(valid, 0, KEPT_ID_CHARACTERS);
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id, -1);
    const char *tail = g_utf8_offset_to_pointer(valid, g_utf8_strlen(valid, -1) - KEPT_ID_CHARACTERS);
    return g_strdup_printf("%s~%.16s~%s", head, checksum, tail);
}

char *table_name_in(const char *pattern, const char *text)
{
    const char *slot = strstr(pattern, "{name}");
    if (!slot)
        return NULL;
    size_t before = (size_t)(slot - pattern);
    const char *after = slot + strlen("{name}");
    size_t length = strlen(text);
    if (length <= before + strlen(after) || g_ascii_strncasecmp(text, pattern, before) != 0 ||
        g_ascii_strcasecmp(text + length - strlen(after), after) != 0)
        return NULL;
    return g_strndup(text + before, length - before - strlen(after));
}

bool table_is_ignored(char *const *globs, const char *schema, const char *name)
{
    g_autofree char *qualified = schema ? g_strconcat(schema, ".", name, NULL) : NULL;
    for (; globs && *globs; globs++)
        if (name_matches(*globs, name) || (qualified && strchr(*globs, '.') && name_matches(*globs, qualified)))
            return true;
    return false;
}

static void split_source(const TableSpec *spec, char **schema, char **name)
{
    g_autofree char *qualified = relation_table_name(spec, SOURCE);
    name_split(qualified, schema, name);
}

char *table_glob_identity(const Config *config, const TableConfig *entry)
{
    const char *naming = entry->spec.side[SOURCE].table;
    g_autofree char *tables = template_replace(naming ? naming : "{name}", "name", entry->spec.name, NULL);
    g_autofree char *ids = table_entry_id(entry, entry->spec.name);
    g_autofree char *identity = g_strdup_printf("%s:%s as %s", table_entry_source(entry), tables, ids);
    g_autofree char *valid = g_utf8_make_valid(identity, -1);
    return table_id_fitted(config, valid);
}

char *table_entry_name_for(const Config *config, const TableConfig *entry, const char *id)
{
    if (!table_entry_is_glob(entry))
        return NULL;
    g_autofree char *pattern = table_entry_id(entry, "{name}");
    g_autofree char *name = table_name_in(pattern, id);
    if (!name || !name_matches(entry->spec.name, name))
        return NULL;
    g_autofree char *schema = NULL;
    g_autofree char *glob = NULL;
    split_source(&entry->spec, &schema, &glob);
    return table_is_ignored(config->ignore_tables, schema, name) ? NULL : g_steal_pointer(&name);
}

bool table_glob_may_give(const Config *config, const char *id)
{
    for (guint i = 0; i < config->entries->len; i++) {
        g_autofree char *name = table_entry_name_for(config, config->entries->pdata[i], id);
        if (name)
            return true;
    }
    return false;
}

bool table_entries_have_glob(const Config *config)
{
    for (guint i = 0; i < config->entries->len; i++)
        if (table_entry_is_glob(config->entries->pdata[i]))
            return true;
    return false;
}

bool table_globs_may_overlap(const char *first, const char *second)
{
    const size_t head = MIN(strcspn(first, "*?"), strcspn(second, "*?"));
    g_autofree char *first_reversed = g_strreverse(g_strdup(first));
    g_autofree char *second_reversed = g_strreverse(g_strdup(second));
    const size_t tail = MIN(strcspn(first_reversed, "*?"), strcspn(second_reversed, "*?"));
    return g_ascii_strncasecmp(first, second, head) == 0 &&
           g_ascii_strncasecmp(first_reversed, second_reversed, tail) == 0;
}

static bool share_a_source(const TableSpec *first, const TableSpec *second)
{
    for (guint i = 0; i < first->sources->len; i++)
        if (g_ptr_array_find(second->sources, first->sources->pdata[i], NULL))
            return true;
    return false;
}

/* Without asking the source, a name with no schema could be in any. */
bool table_entry_covers(const TableConfig *entry, const TableSpec *table)
{
    g_autofree char *glob_schema = NULL;
    g_autofree char *glob = NULL;
    split_source(&entry->spec, &glob_schema, &glob);
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    split_source(table, &schema, &name);
    if (glob_schema && schema && !name_equal_any_case(glob_schema, schema))
        return false;
    return (name_matches(glob, name) || name_matches(entry->spec.name, table->name)) &&
           share_a_source(&entry->spec, table);
}

void table_glob_move_schema(TableSpec *spec, GStringChunk *strings)
{
    const char *dot = strrchr(spec->name, '.');
    const char *source = spec->side[SOURCE].table ? spec->side[SOURCE].table : "{name}";
    if (!dot || !name_is_glob(spec->name) || strchr(source, '.'))
        return;
    g_autofree char *prefix = g_strndup(spec->name, (size_t)(dot - spec->name) + 1);
    g_autofree char *in_source = g_strconcat(prefix, source, NULL);
    spec->side[SOURCE].table = g_string_chunk_insert(strings, in_source);
    spec->name = dot + 1;
    if (spec->side[TARGET].table || spec->side[TARGET].query)
        return;
    g_autofree char *in_target = g_strconcat(prefix, "{name}", NULL);
    spec->side[TARGET].table = g_string_chunk_insert(strings, in_target);
    spec->pairing.schema_from_glob = true;
}
