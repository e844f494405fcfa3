#include "service/commands/subject.h"

#include "service/config/date_range.h"

/* Enough of the table to signal for. Its grain may be what is wrong, so an hour in --date decides. */
static const TableConfig *stand_in_for(const Config *config, const BrokenEntry *broken, const char *id, DateRange range)
{
    TableConfig *table = settings_keep(config->reader, g_memdup2(&broken->table, sizeof broken->table), g_free);
    table->spec.id = broken == broken_entry_with_id(config, id) ? broken->id : id;
    table->signal = true;
    if (range.first.grain == GRAIN_HOUR || range.last.grain == GRAIN_HOUR)
        table->spec.grain = GRAIN_HOUR;
    g_warning("%s is not checked until its entry is mended: %s", id, broken->message);
    return table;
}

static bool find_table(Subject *subject, const char *id, ConfigNeeds needs, DateRange range, GError **error)
{
    const Config *config = subject->config;
    if (!g_utf8_validate(id, -1, NULL))
        return FAIL(error, ERROR_USAGE, "the table's name is not UTF-8");
    subject->tables = table_set_new(config);
    if ((needs & NEEDS_CONNECTIONS) && !table_set_get(subject->tables, id))
        table_set_discover(subject->tables, config, NULL, NULL);
    subject->table = table_set_find(subject->tables, config, id, error);
    if (subject->table || !(needs & NEEDS_NO_TABLES))
        return subject->table != NULL;
    const BrokenEntry *broken = table_set_broken_entry(subject->tables, id);
    broken = broken ? broken : broken_entry_nameless(config);
    if (!broken)
        return false;
    g_clear_error(error);
    subject->table = stand_in_for(config, broken, id, range);
    return true;
}

static bool find_partitions(Subject *subject, const Invocation *call, ConfigNeeds needs, GError **error)
{
    DateRange range;
    if (!dates_parse(option_text(call, "date"), subject->config->timezone, &range, error))
        return false;
    if (!find_table(subject, call->arguments[0], needs, range, error))
        return false;
    subject->partitions = dates_partitions(range, &subject->table->spec);
    return subject->partitions->len > 0 || dates_refuse(range, &subject->table->spec, error);
}

bool subject_require_date(const Invocation *call, GError **error)
{
    return option_given(call, "date") ||
           FAIL(error, ERROR_USAGE, "%s needs --date, such as --date 2026-12-24 or --date yesterday",
                call->command->name);
}

Subject *subject_load(const Invocation *call, ConfigNeeds needs, bool date_required, GError **error)
{
    if (date_required && !subject_require_date(call, error))
        return NULL;
    Subject *subject = g_new0(Subject, 1);
    subject->config = command_config(call, needs, error);
    if (!subject->config || !find_partitions(subject, call, needs, error)) {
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
