#include "alerting/advice.h"

#include "common/text.h"

/* Two commands of this size and a headline fit the smallest message of any channel. */
enum { MAX_COMMAND_BYTES = 400 };

static void add_option(GString *command, const char *option, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(command, " %s ", option);
    text_append_shell_word(command, value);
}

/* Adds -c and the argument, if there is one. */
static void add_ending(GString *command, const char *config_path, const char *argument)
{
    add_option(command, "-c", config_path);
    if (argument) {
        g_string_append(command, *argument == '-' ? " -- " : " ");
        text_append_shell_word(command, argument);
    }
}

/* A command cut short could do harm, so one that is too long is replaced. */
static char *finish(GString *command, const char *config_path, const char *argument)
{
    add_ending(command, config_path, argument);
    if (command->len > MAX_COMMAND_BYTES)
        g_string_assign(command, "odsrecon alert list");
    return g_string_free(command, FALSE);
}

char *advice_next_command(const Alert *alert, const char *config_path)
{
    if (alert->problem == PROBLEM_CHANNEL)
        return finish(g_string_new("odsrecon alert test"), config_path, alert->subject);
    if (alert->problem == PROBLEM_UNREACHABLE)
        return finish(g_string_new("odsrecon validate"), config_path, NULL);
    if (problem_is_of_sync(alert->problem)) {
        GString *gate = g_string_new("odsrecon gate");
        add_option(gate, "--date", alert->partition);
        return finish(gate, config_path, alert->subject);
    }

    const TableResult *result = alert_result(alert);
    g_autofree char *glob = g_strdelimit(g_strdup(alert->subject), ",", '?');
    GString *command = g_string_new("odsrecon run");
    add_option(command, "--tables", glob);
    add_option(command, "--date", alert->partition);
    if (result && alert->level > result->configured_level)
        add_option(command, "--level", level_name(alert->level));
    if (result && result->sampled < 1)
        add_option(command, "--sample", "1");
    return finish(command, config_path, NULL);
}

char *advice_waive_command(const Alert *alert, const char *config_path)
{
    const TableResult *result = alert_result(alert);
    g_autoptr(GString) command = g_string_new("odsrecon waive");
    guint faults = 0;
    for (guint i = 0; result && i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (finding->differs && g_str_equal(finding->aspect, "column") && !finding->value[TARGET] && faults++ == 0)
            add_option(command, "--column", finding->column);
    }
    for (guint i = 0; result && i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_BROKEN && rule->severity >= SEVERITY_WARNING && faults++ == 0)
            add_option(command, "--rule", rule->name);
    }
    if (faults != 1)
        return NULL;
    g_string_append(command, " --for 30d --reason WHY");
    return finish(g_steal_pointer(&command), config_path, alert->subject);
}

char *advice_ack_command(const Alert *alert, const char *config_path)
{
    GString *command = g_string_new("odsrecon ack");
    add_option(command, "--date", alert->partition);
    return finish(command, config_path, alert->subject);
}

char *advice_list_command(const char *config_path)
{
    return finish(g_string_new("odsrecon alert list"), config_path, NULL);
}

char *advice_partition_command(const char *name, const char *table, const char *partition, const char *config_path)
{
    GString *command = g_string_append(g_string_new("odsrecon "), name);
    add_option(command, "--date", partition);
    add_ending(command, config_path, table);
    return g_string_free(command, FALSE);
}
