#include "common/terminal.h"
#include "service/alerts/operator_actions.h"
#include "service/alerts/overview.h"
#include "service/commands/command.h"

/* Each id once. NULL on a wrong call. */
static GArray *read_ids(const Invocation *call, GError **error)
{
    if ((call->argument_count > 0) == option_given(call, "channel")) {
        error_set(error, ERROR_USAGE, "give either the ids that odsrecon alert list shows, or --channel NAME");
        return NULL;
    }
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (char **word = call->arguments; *word; word++) {
        int64_t id = 0;
        if (!g_ascii_string_to_signed(*word, 10, 1, G_MAXINT64, &id, NULL)) {
            error_set(error, ERROR_USAGE, "\"%s\" is not an alert's id; see odsrecon alert list", *word);
            return NULL;
        }
        if (!g_strv_contains((const char *const *)word + 1, *word))
            g_array_append_val(ids, id);
    }
    return g_steal_pointer(&ids);
}

static void print_json(const DropRequest *request, const GPtrArray *dropped)
{
    json_t *alerts = json_array();
    for (guint i = 0; i < dropped->len; i++)
        json_array_append_new(alerts, overview_alert_json(dropped->pdata[i]));
    command_print_json(json_pack("{so ss ss}", "dropped", alerts, "by", request->person, "reason", request->reason));
}

static void print_text(const DropRequest *request, const GPtrArray *dropped)
{
    for (guint i = 0; i < dropped->len; i++) {
        const UndeliveredAlert *alert = dropped->pdata[i];
        g_autofree char *name = g_strjoin(" ", alert->subject, alert->partition, NULL);
        terminal_print(stdout, STYLE_PLAIN, "Dropped %" G_GINT64_FORMAT ": %s (%s) for %s.\n", alert->id, name,
                       alert->event, alert->channel);
    }
    if (dropped->len == 0)
        terminal_print(stdout, STYLE_NOTICE, "Nothing is queued for %s.\n", request->channel);
}

static ExitStatus run_alert_drop(const Invocation *call, GError **error)
{
    g_autoptr(GArray) ids = read_ids(call, error);
    if (!ids)
        return EXIT_ERROR;
    g_autofree char *reason = g_utf8_make_valid(option_given(call, "reason") ? option_text(call, "reason") : "", -1);
    if (!*g_strstrip(reason)) {
        error_set(error, ERROR_USAGE, "say why, with --reason TEXT");
        return EXIT_ERROR;
    }
    g_autofree char *person = command_person(call);
    g_autofree char *channel =
        option_given(call, "channel") ? g_utf8_make_valid(option_text(call, "channel"), -1) : NULL;
    const DropRequest request = {.channel = channel, .ids = ids, .person = person, .reason = reason};

    g_autoptr(Config) config = command_config(call, NEEDS_NO_TABLES, error);
    g_autoptr(Store) store = config ? store_open(config->history, error) : NULL;
    g_autoptr(GPtrArray) dropped = store ? alerts_drop(config, store, &request, error) : NULL;
    if (!dropped)
        return EXIT_ERROR;
    (call->json ? print_json : print_text)(&request, dropped);
    return EXIT_PASSED;
}

const Command command_alert_drop = {
    .name = "alert drop",
    .arguments = "[ID...] --reason TEXT",
    .max_arguments = ANY_NUMBER,
    .summary = "Give up queued alerts that a channel will never take",
    .examples = "  odsrecon alert drop 41 42 --reason 'the gateway refuses this table name'\n"
                "  odsrecon alert drop --channel old_pager --reason 'no longer in use'\n",
    .options =
        (const CommandOption[]){
            {"channel", "NAME", "All that is queued for this channel, in place of ids"},
            {"reason", "TEXT", "Why; it is kept in the history"},
            {"by", "NAME", "Who drops them; default your login"},
            {0},
        },
    .run = run_alert_drop,
};
