#include "service/setup/init_rules_text.h"

#include "common/config_writer.h"
#include "service/setup/proposed_rule.h"

static const char comment[] =
    "#\n"
    "# The rules come from the source's constraints and enums, and judge the target. A broken one is a\n"
    "# warning, and closes the gate. Their columns are read from the source at L2 too, and `references`\n"
    "# also reads the parent's copy and waits for its sync. A rule that a faithful copy might break is\n"
    "# in /* */, or only named: to `not_null`, empty text and a zero date are NULL.\n";

static bool has_lines(const Proposal *proposal)
{
    return proposal->rules->len > 0 || proposal->rule_notes->len > 0;
}

const char *init_rules_comment(const GPtrArray *proposals)
{
    for (guint i = 0; i < proposals->len; i++)
        if (has_lines(proposals->pdata[i]))
            return comment;
    return "";
}

static void write_names(GString *out, const char *setting, const GPtrArray *names)
{
    if (names->len == 1)
        config_write_setting(out, setting, names->pdata[0], true);
    else
        config_write_list(out, setting, names);
}

/* The last rule has a comma too, so that any one can be removed or brought in. */
static void write_rule(GString *out, const ProposedRule *rule)
{
    g_string_append_c(out, '{');
    config_write_setting(out, "check", rule_kind_names[rule->kind], true);
    write_names(out, "column", rule->columns);
    config_write_list(out, "values", rule->values);
    config_write_setting(out, "table", rule->table, true);
    write_names(out, "to", rule->to);
    g_string_append(out, " },");
}

/* Those that are off come last, and those in a row that share a reason give it once. */
void init_write_rules(GString *out, GString *notes, const Proposal *proposal)
{
    g_string_append(out, proposal->rules->len > 0 ? " rules = (" : "");
    for (guint i = 0; i < proposal->rules->len; i++) {
        const ProposedRule *rule = proposal->rules->pdata[i];
        if (!rule->doubt)
            write_rule(g_string_append_c(out, ' '), rule);
    }
    const char *last_doubt = NULL;
    for (guint i = 0; i < proposal->rules->len; i++) {
        const ProposedRule *rule = proposal->rules->pdata[i];
        if (!rule->doubt)
            continue;
        if (g_strcmp0(rule->doubt, last_doubt) != 0)
            g_string_append_printf(out, " /* Off, since %s: */", rule->doubt);
        last_doubt = rule->doubt;
        write_rule(g_string_append(out, " /* "), rule);
        g_string_append(out, " */");
    }
    g_string_append(out, proposal->rules->len > 0 ? " );" : "");
    for (guint i = 0; i < proposal->rule_notes->len; i++)
        g_string_append_printf(notes, " # %s", (const char *)proposal->rule_notes->pdata[i]);
}
