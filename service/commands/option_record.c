#include "service/commands/option_record.h"

#include "common/secret.h"
#include "service/commands/help.h"
#include "service/config/setting_text.h"

void option_record(const Invocation *call, const char *name, const char *value, Provenance *provenance)
{
    provenance_set_option(provenance, name, value, option_given(call, name));
}

/* Only SQL is searched for secrets, as a result's filter is. In a name, *** would only tell what the password is. */
static char *text_as_typed(const Invocation *call, const char *name, const Setting *setting)
{
    if (setting->secret)
        return g_strdup(MASKED);
    if (setting->type == SETTING_LIST)
        return g_strjoinv(",", (char **)option_values(call, name));
    const bool may_hold_sql = setting->multiline || setting->type == SETTING_CUSTOM;
    return may_hold_sql ? secret_scrub(option_text(call, name)) : g_strdup(option_text(call, name));
}

static void record_settings(const Invocation *call, const char *prefix, const Setting *settings, const void *record,
                            Provenance *provenance)
{
    for (; settings->name; settings++) {
        const char *name = option_name_of(prefix, settings);
        if (settings->type == SETTING_GROUP)
            record_settings(call, name, settings->members, (const char *)record + settings->offset, provenance);
        if (!settings->flag)
            continue;
        g_autofree char *value = option_given(call, name) ? text_as_typed(call, name, settings)
                                 : settings->secret       ? NULL
                                                          : setting_text(settings, record);
        option_record(call, name, value, provenance);
    }
}

void option_record_all(const Invocation *call, const void *record, Provenance *provenance)
{
    for (const CommandOption *option = call->command->options; option->name; option++) {
        const char *otherwise = option->value ? NULL : "false";
        const char *typed = option_text(call, option->name);
        option_record(call, option->name, typed ? typed : otherwise, provenance);
    }
    record_settings(call, "", call->command->settings, record, provenance);
}
