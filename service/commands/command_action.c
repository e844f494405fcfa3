#include "service/commands/command_action.h"

#include "common/json_util.h"
#include "common/units.h"

ActionCall command_action_call(const Invocation *call, const Config *config)
{
    return (ActionCall){.config = config, .table = call->arguments[0], .options = call->options, .via = VIA_COMMAND};
}

ExitStatus command_action_run(const Invocation *call, ConfigNeeds needs, ActionFunction action, ReplyPrinter print_text,
                              GError **error)
{
    g_autoptr(Config) config = command_config(call, needs, error);
    g_autoptr(Store) store = config ? store_open(config->history, error) : NULL;
    if (!store)
        return EXIT_ERROR;
    g_autoptr(Signals) signals = needs & NEEDS_SIGNALS ? signals_new(config) : NULL;
    g_autofree char *person = command_person(call);
    ActionCall action_call = command_action_call(call, config);
    action_call.store = store;
    action_call.signals = signals;
    action_call.person = person;
    g_autoptr(json_t) reply = action(&action_call, error);
    if (!reply)
        return EXIT_ERROR;
    if (call->json)
        command_print_json(json_incref(reply));
    else
        print_text(&action_call, reply);
    return EXIT_PASSED;
}

char *reply_local_time(const ActionCall *call, const json_t *object, const char *name)
{
    const char *text = json_text_member(object, name);
    int64_t instant = 0;
    return instant_parse(text, call->config->timezone, &instant, NULL)
               ? instant_local_text(instant, call->config->timezone)
               : g_strdup(text);
}

bool action_ends_it(const ActionCall *call)
{
    const char *text = action_option(call, "for");
    GTimeSpan span = 0;
    return text && duration_parse(text, &span, NULL) && span == 0;
}
