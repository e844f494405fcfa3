/* Holds docs/settings.md to the tables of settings. Run from the project's root. */
#include "service/config/column_settings.h"
#include "service/config/config.h"
#include "service/config/connections.h"
#include "service/config/rule_settings.h"
#include "tests/unit/unit.h"

#include <string.h>

/* From "SECTION NAME" to the text in its Default column. Only a section whose heading is in backticks has a name. */
static GHashTable *read_manual(void)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("docs/settings.md", &text, NULL, NULL));
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *section = g_strdup("");
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) quoted = g_strsplit(*line, "`", 3);
        g_auto(GStrv) cells = g_strsplit(*line, "|", 4);
        if (g_str_has_prefix(*line, "##")) {
            g_free(section);
            section = g_strdup(quoted[1] ? quoted[1] : "");
        } else if (g_str_has_prefix(*line, "| `")) {
            g_hash_table_insert(rows, g_strconcat(section, " ", quoted[1], NULL), g_strdup(g_strstrip(cells[2])));
        }
    }
    return rows;
}

/* Groups inside `partition` and `thresholds` share their section; `defaults` and `profiles` share `tables`. */
static const char *section_of(const char *parent, const Setting *group)
{
    if (strcmp(parent, "partition") == 0 || strcmp(parent, "thresholds") == 0)
        return parent;
    return group->members == table_settings ? "tables" : group->name;
}

static void add_names(GHashTable *names, const char *section, const Setting *settings)
{
    for (; settings->name; settings++) {
        assert_non_null(settings->help);
        g_hash_table_add(names, g_strconcat(section, " ", settings->name, NULL));
        if (settings->members && strcmp(settings->name, "channels") != 0)
            add_names(names, section_of(section, settings), settings->members);
    }
}

static void assert_all_in(GHashTable *these, GHashTable *those, const char *complaint)
{
    GHashTableIter each;
    void *name = NULL;
    for (g_hash_table_iter_init(&each, these); g_hash_table_iter_next(&each, &name, NULL);)
        if (!g_hash_table_contains(those, name))
            fail_msg("%s: %s", (const char *)name, complaint);
}

TEST(the_manual_lists_exactly_the_settings)
{
    g_autoptr(GHashTable) manual = read_manual();
    g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_names(declared, "", config_settings);
    assert_all_in(declared, manual, "not in docs/settings.md");
    assert_all_in(manual, declared, "in docs/settings.md, but no setting");
}

/* Setting the documented default on a record of defaults must change nothing. */
static void assert_defaults(GHashTable *manual, const char *section, const Setting *settings, const void *record,
                            size_t size)
{
    g_autoptr(SettingsReader) reader = settings_reader_new();
    for (; settings->name; settings++) {
        g_autofree char *name = g_strconcat(section, " ", settings->name, NULL);
        const char *cell = g_hash_table_lookup(manual, name);
        g_autofree char *stated = cell && *cell == '`' ? g_strndup(cell + 1, strlen(cell) - 2) : NULL;
        if (settings->fallback && g_strcmp0(stated, settings->fallback) != 0)
            fail_msg("%s: the default is %s", name, settings->fallback);
        if (settings->type == SETTING_GROUP)
            assert_defaults(manual, section_of(section, settings), settings->members,
                            (const char *)record + settings->offset, size - settings->offset);
        if (!stated || settings->fallback)
            continue;
        g_autofree void *copy = g_memdup2(record, size);
        if (!setting_parse(reader, settings, stated, copy, NULL) || memcmp(copy, record, size) != 0)
            fail_msg("%s: the default is not %s", name, stated);
    }
}

TEST(the_manual_states_the_real_defaults)
{
    g_autoptr(GHashTable) manual = read_manual();
    g_autoptr(SettingsReader) reader = settings_reader_new();
    Config config = {.limits = resource_limits_default()};
    ConnectionSpec connection = connection_spec_default("name", "url", NULL);
    TableConfig table = table_config_default(reader);
    ColumnRule rule = column_rule_default();
    assert_defaults(manual, "", config_settings, &config, sizeof config);
    assert_defaults(manual, "connections", connection_settings, &connection, sizeof connection);
    assert_defaults(manual, "tables", table_settings, &table, sizeof table);
    assert_defaults(manual, "rules", rule_settings, &(Rule){0}, sizeof(Rule));
    assert_defaults(manual, "columns", column_rule_settings, &rule, sizeof rule);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_lists_exactly_the_settings),
        cmocka_unit_test(the_manual_states_the_real_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
