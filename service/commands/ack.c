#include "common/terminal.h"
#include "service/alerts/operator_actions.h"
#include "service/commands/alert_subject.h"

static void print_json(const Acknowledgement *ack, const GPtrArray *done)
{
    json_t *incidents = json_array();
    for (guint i = 0; i < done->len; i++) {
        const Incident *incident = done->pdata[i];
        json_array_append_new(incidents, json_pack("{ss ss ss?}", "id", incident->id, "subject", incident->subject,
                                                   "partition", incident->partition));
    }
    command_print_json(json_pack("{so ss sb}", "incidents", incidents, "by", ack->person, "closed", ack->close));
}

static void print_text(const Acknowledgement *ack, const GPtrArray *done)
{
    for (guint i = 0; i < done->len; i++) {
        const Incident *incident = done->pdata[i];
        g_autofree char *name = g_strjoin(" ", incident->subject, incident->partition, NULL);
        terminal_print(stdout, STYLE_PLAIN, "%s %s.\n", ack->close ? "Closed" : "Acknowledged", name);
    }
    if (done->len == 0)
        terminal_print(stdout, STYLE_NOTICE, "%s has no open incident%s%s. See: odsrecon alert list\n", ack->pattern,
                       ack->partition ? " on " : "", ack->partition ? ack->partition : "");
    else if (ack->close)
        terminal_print(stdout, STYLE_DIM, "The next tick or run tells whoever heard of it. The verdict stands.\n");
    else
        terminal_print(stdout, STYLE_DIM, "No more reminders, unless it gets worse.\n");
}

static ExitStatus run_ack(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_NO_TABLES, error);
    g_autofree char *partition = NULL;
    if (!config)
        return EXIT_ERROR;
    if (!subject_partition(call, config, &partition, error))
        return EXIT_ERROR;
    g_autofree char *person = command_person(call);
    g_autofree char *pattern = g_utf8_make_valid(call->arguments[0], -1);
    const Acknowledgement ack = {
        .pattern = pattern, .partition = partition, .person = person, .close = option_given(call, "close")};
    g_autoptr(Store) store = store_open(config->history, error);
    g_autoptr(GPtrArray) done = store ? alerts_acknowledge(config, store, &ack, error) : NULL;
    if (!done)
        return EXIT_ERROR;

    /* The name is checked last, since a table that has left the config may still have an incident. */
    if (done->len == 0 && !subject_check(config, pattern, error))
        return EXIT_ERROR;
    (call->json ? print_json : print_text)(&ack, done);
    return EXIT_PASSED;
}

const Command command_ack = {
    .name = "ack",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Take on a table's open incidents, which stops their reminders",
    .examples = "  odsrecon ack orders\n"
                "  odsrecon ack 'dim_*' --date 2026-12-24\n"
                "  odsrecon ack orders --date 2026-11-02 --close\n",
    .options =
        (const CommandOption[]){
            {"date", "D", "Only the incidents of this day or hour"},
            {"close", NULL, "Also close them: for a partition that will never be fixed"},
            {0},
        },
    .run = run_ack,
};
