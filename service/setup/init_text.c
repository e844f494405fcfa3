#include "service/setup/init_text.h"

#include "common/config_writer.h"
#include "common/terminal.h"
#include "service/setup/init_connection.h"
#include "service/setup/init_entry_text.h"
#include "service/setup/init_rules_text.h"

enum { MAX_PROFILES = 50 };

static const char opening[] = "# Written by `odsrecon init`. Read it through, then run `odsrecon validate`.\n\n"
                              "# Where the business day starts, and the zone of timestamps that have none.\n";

static const char options[] =
    "\n# Results are kept in $XDG_STATE_HOME/odsrecon, unless this names another place.\n"
    "# history = \"sqlite:/var/lib/odsrecon/history.db\";\n"
    "\n# To check each partition as soon as its sync signals that it has finished:\n"
    "# signals = { url = \"redis://127.0.0.1:6379/0\"; };\n"
    "\n# Who is told. Other types: slack, teams, dingtalk, feishu, wecom, pagerduty, alertmanager, email.\n"
    "# channels = ( { name = \"team\"; type = \"webhook\"; url = \"${TEAM_URL}\"; } );\n";

static const char levels[] =
    "\n# A line for each table. Its comment counts the sampled rows that bear its settings out, and CHECK\n"
    "# marks what they could not settle. L1 counts rows. L2 adds the keys and the sums. L3 compares every\n"
    "# column, and one differing row is critical. With no partition, the whole table is compared.\n";

/* The settings that tables may share, each as text. */
typedef enum { SHARED_SOURCE, SHARED_TARGET, SHARED_NAMING, SHARED_LOAD, SHARED_PARTS } SharedPart;

typedef struct {
    const Proposal *proposal;
    const char *parts[SHARED_PARTS];
    const char *beyond_defaults; /* those of them that `defaults` does not give */
    const char *profile_key;     /* equal for the tables that may share a profile */
    bool has_default_naming;
} EntryText;

typedef struct {
    const InitRequest *request;
    GStringChunk *texts; /* equal ones have one address */
    GArray *entries;     /* EntryText */
    GString *connections;
    GHashTable *zoned_connections; /* their names */
    GPtrArray *variables;
    GHashTable *profiles; /* names, by `profile_key` */
} ConfigText;

static void append_safely(GString *out, const char *before, const char *text)
{
    g_autofree char *safe = terminal_safe(text);
    g_string_append_printf(out, "%s%s\n", before, safe);
}

static void add_connection(ConfigText *config, const InitConnection *connection, const char *name, GTimeZone *zone)
{
    if (connection->comment && !zone)
        append_safely(config->connections, "  # ", connection->comment);
    g_string_append_printf(config->connections, "  %s = {", name);
    init_write_connection(config->connections, connection, config->variables);
    config_write_setting(config->connections, "timezone", zone ? g_time_zone_get_identifier(zone) : NULL, true);
    g_string_append(config->connections, " };\n");
}

/* A zone belongs to a connection, so tables whose times are in another get a second one to the same database. */
static const char *name_connection(ConfigText *config, guint index, GTimeZone *zone)
{
    const InitConnection *connection = &g_array_index(config->request->connections, InitConnection, index);
    if (!zone)
        return connection->spec.name;
    g_autoptr(GString) name = g_string_new(g_time_zone_get_identifier(zone));
    g_string_replace(name, ":", "", 0);
    g_string_replace(name, "+", "utc_plus_", 0);
    g_string_replace(name, "-", "utc_minus_", 0);
    g_string_prepend(g_string_prepend_c(g_string_ascii_down(name), '_'), connection->spec.name);
    char *kept = g_string_chunk_insert_const(config->texts, name->str);
    if (g_hash_table_add(config->zoned_connections, kept))
        add_connection(config, connection, kept, zone);
    return kept;
}

static void write_part(ConfigText *config, GString *out, const Proposal *proposal, SharedPart part)
{
    GTimeZone *const *zones = proposal->findings->zones;
    if (part == SHARED_LOAD) {
        init_write_load(out, proposal);
    } else if (part == SHARED_NAMING) {
        config_write_setting(out, "target_table", proposal->naming, true);
    } else if (part == SHARED_TARGET) {
        config_write_setting(out, "target", name_connection(config, proposal->target_connection, zones[TARGET]), true);
    } else {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = 0; i < proposal->sources->len; i++)
            g_ptr_array_add(
                names, (gpointer)name_connection(config, g_array_index(proposal->sources, guint, i), zones[SOURCE]));
        if (names->len == 1)
            config_write_setting(out, "source", names->pdata[0], true);
        else
            config_write_list(out, "source", names);
    }
}

static void add_entry(ConfigText *config, const Proposal *proposal)
{
    EntryText entry = {.proposal = proposal};
    for (SharedPart part = SHARED_SOURCE; part < SHARED_PARTS; part++) {
        g_autoptr(GString) text = g_string_new(NULL);
        write_part(config, text, proposal, part);
        entry.parts[part] = g_string_chunk_insert_const(config->texts, text->str);
    }
    g_array_append_val(config->entries, entry);
}

static EntryText *entry_at(const ConfigText *config, guint position)
{
    return &g_array_index(config->entries, EntryText, position);
}

static guint count_of(GHashTable *counts, const char *text)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, text));
}

static guint count_up(GHashTable *counts, const char *text)
{
    g_hash_table_insert(counts, (gpointer)text, GUINT_TO_POINTER(count_of(counts, text) + 1));
    return count_of(counts, text);
}

static const char *most_usual(const ConfigText *config, SharedPart part)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *best = "";
    for (guint i = 0; i < config->entries->len; i++) {
        const EntryText *entry = entry_at(config, i);
        if ((part != SHARED_NAMING || entry->proposal->naming) &&
            count_up(counts, entry->parts[part]) > count_of(counts, best))
            best = entry->parts[part];
    }
    return best;
}

static void write_defaults(ConfigText *config, GString *out)
{
    const char *defaults[SHARED_PARTS] = {[SHARED_LOAD] = ""};
    for (SharedPart part = SHARED_SOURCE; part < SHARED_LOAD; part++)
        defaults[part] = most_usual(config, part);
    if (config->entries->len > 0)
        g_string_append_printf(out, "\ndefaults = {%s%s%s };\n", defaults[SHARED_SOURCE], defaults[SHARED_TARGET],
                               defaults[SHARED_NAMING]);
    for (guint i = 0; i < config->entries->len; i++) {
        EntryText *entry = entry_at(config, i);
        entry->has_default_naming = entry->proposal->naming && entry->parts[SHARED_NAMING] == defaults[SHARED_NAMING];
        g_autoptr(GString) text = g_string_new(NULL);
        for (SharedPart part = SHARED_SOURCE; part < SHARED_PARTS; part++)
            if (part != SHARED_NAMING && entry->parts[part] != defaults[part])
                g_string_append(text, entry->parts[part]);
        entry->beyond_defaults = g_string_chunk_insert_const(config->texts, text->str);
        g_string_append(text, init_load_name(entry->proposal));
        entry->profile_key = g_string_chunk_insert_const(config->texts, text->str);
    }
}

static int compare_by_use(const void *first, const void *second, void *counts)
{
    return (int)count_of(counts, (*(const EntryText *const *)second)->profile_key) -
           (int)count_of(counts, (*(const EntryText *const *)first)->profile_key);
}

/* One for each set of settings that several tables have, the most used first. */
static void write_profiles(ConfigText *config, GString *out)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    for (guint i = 0; i < config->entries->len; i++)
        if (*entry_at(config, i)->beyond_defaults && count_up(counts, entry_at(config, i)->profile_key) == 2)
            g_ptr_array_add(examples, entry_at(config, i));
    g_ptr_array_sort_with_data(examples, compare_by_use, counts);
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < MIN(examples->len, MAX_PROFILES); i++) {
        const EntryText *example = examples->pdata[i];
        const char *word = init_load_name(example->proposal);
        const guint number = count_up(words, word);
        char *name = number > 1 ? g_strdup_printf("%s_%u", word, number) : g_strdup(word);
        g_hash_table_insert(config->profiles, (gpointer)example->profile_key, name);
        g_string_append_printf(out, "%s  %s = {%s };\n", i == 0 ? "profiles = {\n" : "", name,
                               example->beyond_defaults);
    }
    g_string_append(out, examples->len > 0 ? "};\n" : "");
}

static void write_entry(const ConfigText *config, GString *out, const EntryText *entry)
{
    const Proposal *proposal = entry->proposal;
    g_autofree char *id = proposal_id(proposal);
    const char *profile = g_hash_table_lookup(config->profiles, entry->profile_key);
    g_string_append(out, "  {");
    config_write_setting(out, "name", proposal->qualified_name, true);
    config_write_setting(out, "id", g_str_equal(proposal->qualified_name, id) ? NULL : id, true);
    config_write_setting(out, "profile", profile, true);
    g_string_append(out, profile ? "" : entry->beyond_defaults);
    config_write_setting(out, "target_table", entry->has_default_naming ? NULL : proposal->target, true);
    init_write_comparison(out, proposal);
    g_autoptr(GString) comment = g_string_new(NULL);
    init_write_evidence(comment, proposal);
    init_write_rules(out, comment, proposal);
    append_safely(out, " },", comment->str);
}

static void write_left_out(GString *out, const InitRequest *request, const GPtrArray *proposals)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < proposals->len; i++) {
        const Proposal *proposal = proposals->pdata[i];
        if (!proposal->problem)
            continue;
        g_autofree char *label = proposal_label(proposal);
        const char *subject = proposal->hint           ? proposal->hint->origin
                              : proposal->source_table ? proposal->source_table
                                                       : label;
        g_autofree char *line = g_strdup_printf("%s: %s", subject, proposal->problem);
        append_safely(lines, "#   ", line);
    }
    for (guint i = 0; request->left_out && i < request->left_out->len; i++)
        append_safely(lines, "#   ", request->left_out->pdata[i]);
    g_string_append_printf(out, "%s%s", lines->len > 0 ? "\n# Left out:\n" : "", lines->str);
}

static void write_connections(const ConfigText *config, GString *out)
{
    g_string_append(out, "\n# The accounts need SELECT and nothing else.\n");
    g_autofree char *names = g_strjoinv(", ", (char **)config->variables->pdata);
    if (config->variables->len > 0)
        g_string_append_printf(out, "# Set %s in the environment, or write ${file:PATH}.\n", names);
    g_string_append_printf(out, "connections = {\n%s};\n", config->connections->str);
}

char *init_config_text(const InitRequest *request, const GPtrArray *proposals)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(EntryText));
    g_autoptr(GString) connections = g_string_new(NULL);
    g_autoptr(GHashTable) zoned_connections = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) variables = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GHashTable) profiles = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ConfigText config = {request, texts, entries, connections, zoned_connections, variables, profiles};
    for (guint i = 0; i < request->connections->len; i++) {
        const InitConnection *connection = &g_array_index(request->connections, InitConnection, i);
        add_connection(&config, connection, connection->spec.name, NULL);
    }
    for (guint i = 0; i < proposals->len; i++)
        if (!((const Proposal *)proposals->pdata[i])->problem)
            add_entry(&config, proposals->pdata[i]);

    GString *out = g_string_new(opening);
    g_string_append_printf(out, "timezone = \"%s\";\n", g_time_zone_get_identifier(request->timezone));
    write_connections(&config, out);
    write_defaults(&config, out);
    write_profiles(&config, out);
    g_string_append_printf(out, "%s%stables = (\n", levels, init_rules_comment(proposals));
    for (guint i = 0; i < entries->len; i++)
        write_entry(&config, out, entry_at(&config, i));
    for (guint i = 0; request->untested && i < request->untested->len; i++)
        g_string_append_printf(out, "%s\n", (const char *)request->untested->pdata[i]);
    write_left_out(g_string_append(out, ");\n"), request, proposals);
    return g_string_free(g_string_append(out, options), false);
}
