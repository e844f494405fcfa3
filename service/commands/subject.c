#include "service/commands/subject.h"

#include "service/config/date_range.h"

static bool find_table(Subject *subject, const char *id, ConfigNeeds needs, GError **error)
{
    if (!g_utf8_validate(id, -1, NULL))
        return FAIL(error, ERROR_USAGE, "the table's name is not UTF-8");
    subject->tables = table_set_new(subject->config);
    if ((needs & NEEDS_CONNECTIONS) && !table_set_get(subject->tables, id))
        table_set_discover(subject->tables, subject->config, NULL, NULL);
    subject->table = table_set_find(subject->tables, subject->config, id, error);
    return subject->table != NULL;
}

static bool find_partitions(Subject *subject, const char *date, GError **error)
{
    DateRange range;
    if (!dates_parse(date, subject->config->timezone, &range, error))
        return false;
    subject->partitions = dates_partitions(range, &subject->table->spec);
    if (subject->partitions->len > 0)
        return true;
    return FAIL(error, ERROR_USAGE, "--date: %s has no partition %s: %s", subject->table->spec.id, date,
                subject->table->spec.grain == GRAIN_DAY ? "its partitions are days" : "the clocks skip that hour");
}

Subject *subject_load(const Invocation *call, ConfigNeeds needs, bool date_required, GError **error)
{
    if (date_required && !option_given(call, "date")) {
        error_set(error, ERROR_USAGE, "%s needs --date, such as --date 2026-12-24 or --date yesterday",
                  call->command->name);
        return NULL;
    }
    Subject *subject = g_new0(Subject, 1);
    subject->config = command_config(call, needs, error);
    if (!subject->config || !find_table(subject, call->arguments[0], needs, error) ||
        !find_partitions(subject, option_text(call, "date"), error)) {
        subject_free(subject);
        return NULL;
    }
    subject->signals = signals_new(subject->config);
    return subject;
}

void subject_free(Subject *subject)
{
    if (!subject)
        return;
    signals_free(subject->signals);
    g_clear_pointer(&subject->partitions, g_array_unref);
    table_set_free(subject->tables);
    config_free(subject->config);
    g_free(subject);
}
