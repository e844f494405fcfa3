#include "service/commands/subject.h"

#include "service/commands/command_action.h"

bool subject_require_date(const Invocation *call, GError **error)
{
    ActionCall action_call = command_action_call(call, NULL);
    return action_require_date(&action_call, call->command->name, error);
}

Subject *subject_load(const Invocation *call, ConfigNeeds needs, bool date_required, GError **error)
{
    if (date_required && !subject_require_date(call, error))
        return NULL;
    g_autoptr(Subject) subject = g_new0(Subject, 1);
    subject->config = command_config(call, needs, error);
    ActionCall action_call = command_action_call(call, subject->config);
    subject->found = subject->config ? action_subject_find(&action_call, FIND_AT_SOURCE, error) : NULL;
    if (!subject->found)
        return NULL;
    subject->table = subject->found->table;
    subject->partitions = subject->found->partitions;
    subject->signals = signals_new(subject->config);
    return g_steal_pointer(&subject);
}

void subject_free(Subject *subject)
{
    if (!subject)
        return;
    signals_free(subject->signals);
    action_subject_free(subject->found);
    config_free(subject->config);
    g_free(subject);
}
