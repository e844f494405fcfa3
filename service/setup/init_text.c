#include "service/setup/init_text.h"

#include "common/names.h"
#include "common/terminal.h"
#include "service/setup/config_writer.h"
#include "service/setup/init_connection.h"
#include "service/setup/init_rules_text.h"

static const char opening[] = "# Written by `odsrecon init`. Read it through, then run `odsrecon validate`.\n\n"
                              "# Where the business day starts, and the zone of timestamps that have none.\n";

static const char options[] =
    "\n# Results are kept in $XDG_STATE_HOME/odsrecon, unless this names another place.\n"
    "# history = \"sqlite:/var/lib/odsrecon/history.db\";\n"
    "\n# To check each partition as soon as its sync signals that it has finished:\n"
    "# signals = { url = \"redis://127.0.0.1:6379/0\"; };\n"
    "\n# Who is told. Other types: slack, teams, dingtalk, feishu, wecom, pagerduty, alertmanager, email.\n"
    "# channels = ( { name = \"team\"; type = \"webhook\"; url = \"${TEAM_URL}\"; } );\n";

static const char levels[] = "\n# L1 counts rows. L2 adds the keys and the sums. L3 compares every column, and one\n"
                             "# differing row is critical. With no partition, the whole table is compared.\n";

static void write_text(GString *out, const char *name, const char *value)
{
    config_write_setting(out, name, value, true);
}

static void write_partition(GString *out, const Proposal *proposal)
{
    if (!proposal->partition[TARGET])
        return;
    g_string_append_printf(out, "\n    # %s%s\n    partition = {",
                           proposal->partition[SOURCE] ? "Each partition holds one day's rows"
                                                       : "Each partition is a snapshot of the whole source table",
                           proposal->partition_is_guessed ? " (a guess: no rows could be read)." : ".");
    write_text(out, "source", proposal->partition[SOURCE]);
    write_text(out, "target", proposal->partition[TARGET]);
    write_text(out, "format", proposal->partition_format);
    g_string_append(out, " };");
}

static void write_entry(GString *out, const Proposal *proposal, const char *usual_naming)
{
    g_autofree char *name = name_qualify(proposal->schema, proposal->name);
    g_string_append(out, "  {");
    write_text(out, "name", name);
    g_autofree char *id = proposal_id(proposal);
    if (!g_str_equal(name, id))
        write_text(out, "id", id);
    if (g_strcmp0(proposal->naming, usual_naming) != 0)
        write_text(out, "target_table", proposal->target);
    write_text(out, "level", level_name(proposal->level));
    write_text(out, "reason", proposal->reason);
    if (proposal->sums->len > 0 || proposal->updated)
        g_string_append(out, "\n   ");
    config_write_list(out, "key", proposal->key);
    config_write_list(out, "sums", proposal->sums);
    write_text(out, "updated_column", proposal->updated);
    write_partition(out, proposal);
    init_write_rules(out, proposal);
    g_string_append(out, " }");
}

static const char *most_common_naming(const GPtrArray *proposals)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *best = "{name}";
    guint most = 0;
    for (guint i = 0; i < proposals->len; i++) {
        const char *naming = ((const Proposal *)proposals->pdata[i])->naming;
        if (!naming)
            continue;
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, naming)) + 1;
        g_hash_table_insert(counts, (char *)naming, GUINT_TO_POINTER(count));
        best = count > most ? naming : best;
        most = MAX(most, count);
    }
    return best;
}

static void write_tables(GString *out, const GPtrArray *proposals)
{
    const char *naming = most_common_naming(proposals);
    g_string_append(out, "\ndefaults = { source = \"source\"; target = \"target\";");
    write_text(out, "target_table", g_str_equal(naming, "{name}") ? NULL : naming);
    g_string_append_printf(out, " };\n%s%stables = (", levels, init_rules_comment(proposals));
    g_autoptr(GString) left_out = g_string_new(NULL);
    const char *separator = "\n";
    for (guint i = 0; i < proposals->len; i++) {
        const Proposal *proposal = proposals->pdata[i];
        if (proposal->problem) {
            g_autofree char *label = proposal_label(proposal);
            g_autofree char *line = g_strdup_printf("%s: %s", label, proposal->problem);
            g_autofree char *safe = terminal_safe(line);
            g_string_append_printf(left_out, "#   %s\n", safe);
        } else {
            write_entry(g_string_append(out, separator), proposal, naming);
            separator = ",\n";
        }
    }
    g_string_append_printf(out, "\n);\n%s%s", left_out->len > 0 ? "\n# Left out:\n" : "", left_out->str);
}

static void write_connections(GString *out, DbPool *const connections[SIDES], const char *const passwords[SIDES])
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (Side side = SOURCE; side < SIDES; side++) {
        g_string_append_printf(lines, "  %s = {", side_name(side));
        init_write_connection(lines, db_pool_spec(connections[side]), passwords[side], variables);
        g_string_append(lines, " };\n");
    }
    g_string_append(out, "\n# The accounts need SELECT and nothing else.\n");
    g_autofree char *names = g_strjoinv(", ", (char **)variables->pdata);
    if (variables->len > 0)
        g_string_append_printf(out, "# Set %s in the environment, or write ${file:PATH}.\n", names);
    g_string_append_printf(out, "connections = {\n%s};\n", lines->str);
}

char *init_config_text(DbPool *const connections[SIDES], const char *const passwords[SIDES], const GPtrArray *proposals)
{
    GString *out = g_string_new(opening);
    g_string_append_printf(out, "timezone = \"%s\";\n",
                           g_time_zone_get_identifier(db_pool_spec(connections[SOURCE])->timezone));
    write_connections(out, connections, passwords);
    write_tables(out, proposals);
    return g_string_free(g_string_append(out, options), false);
}
