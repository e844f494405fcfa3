#include "common/clock.h"
#include "common/names.h"
#include "common/terminal.h"
#include "service/alerts/announce.h"
#include "service/commands/alert_subject.h"
#include "service/history/silences.h"

typedef struct {
    const Config *config;
    const char *pattern;
    const char *partition; /* NULL for all */
    const char *person;
    bool close;
    GPtrArray *done; /* Incident */
} Acknowledgement;

static bool close_by_hand(const Acknowledgement *ack, Store *store, const Incident *incident, GError **error)
{
    const Announcer announcer = {.channels = ack->config->channels, .store = store, .now = clock_now()};
    g_autoptr(GPtrArray) results = incident_results(store, incident->id, error);
    return results &&
           announce_closing(&announcer, incident, results->len > 0 ? results->pdata[0] : NULL, ack->person, error);
}

static bool acknowledge(Store *store, void *context, GError **error)
{
    const Acknowledgement *ack = context;
    g_autoptr(GPtrArray) incidents = incidents_open(store, error);
    for (guint i = 0; incidents && i < incidents->len; i++) {
        Incident *incident = incidents->pdata[i];
        if (!name_matches(ack->pattern, incident->subject) ||
            !partition_label_covers(ack->partition, incident->partition))
            continue;
        g_ptr_array_add(ack->done, g_steal_pointer(&incidents->pdata[i]));
        incident_acknowledge(incident, ack->person, clock_now());
        if (!incident_save(store, incident, error) || (ack->close && !close_by_hand(ack, store, incident, error)))
            return false;
    }
    return incidents != NULL;
}

static void print_json(const Acknowledgement *ack)
{
    json_t *incidents = json_array();
    for (guint i = 0; i < ack->done->len; i++) {
        const Incident *incident = ack->done->pdata[i];
        json_array_append_new(incidents, json_pack("{ss ss ss?}", "id", incident->id, "subject", incident->subject,
                                                   "partition", incident->partition));
    }
    command_print_json(json_pack("{so ss sb}", "incidents", incidents, "by", ack->person, "closed", ack->close));
}

static void print_text(const Acknowledgement *ack)
{
    for (guint i = 0; i < ack->done->len; i++) {
        const Incident *incident = ack->done->pdata[i];
        g_autofree char *name = g_strjoin(" ", incident->subject, incident->partition, NULL);
        terminal_print(stdout, STYLE_PLAIN, "%s %s.\n", ack->close ? "Closed" : "Acknowledged", name);
    }
    if (ack->done->len == 0)
        terminal_print(stdout, STYLE_NOTICE, "%s has no open incident%s%s. See: odsrecon alert list\n", ack->pattern,
                       ack->partition ? " on " : "", ack->partition ? ack->partition : "");
    else if (ack->close)
        terminal_print(stdout, STYLE_DIM, "The next tick or run tells whoever heard of it. The verdict stands.\n");
    else
        terminal_print(stdout, STYLE_DIM, "No more reminders, unless it gets worse.\n");
}

static ExitStatus run_ack(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    g_autofree char *partition = NULL;
    if (!config || !subject_partition(call, config, &partition, error))
        return EXIT_ERROR;
    g_autofree char *person = command_person(call);
    g_autofree char *pattern = g_utf8_make_valid(call->arguments[0], -1);
    g_autoptr(GPtrArray) done = g_ptr_array_new_with_free_func((GDestroyNotify)incident_free);
    Acknowledgement ack = {.config = config,
                           .pattern = pattern,
                           .partition = partition,
                           .person = person,
                           .close = option_given(call, "close"),
                           .done = done};
    g_autoptr(Store) store = store_open(config->history, error);
    if (!store || !store_transact(store, acknowledge, &ack, error))
        return EXIT_ERROR;

    /* The name is checked last, since a table that has left the config may still have an incident. */
    if (done->len == 0 && !subject_check(config, pattern, error))
        return EXIT_ERROR;
    (call->json ? print_json : print_text)(&ack);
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
