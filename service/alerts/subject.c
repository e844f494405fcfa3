#include "service/alerts/subject.h"

#include "alerting/channel.h"
#include "checks/names.h"
#include "service/clock.h"
#include "service/config/tables.h"

bool subject_check(const Config *config, const char *name, GError **error)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return FAIL(error, ERROR_USAGE, "TABLE must be a name or a glob, in UTF-8");
    if (name_is_glob(name) || g_str_equal(name, SIGNALS_SUBJECT) || channels_find(config->channels, name))
        return true;
    for (guint i = 0; i < config->connections->len; i++)
        if (name_matches(name, connection_spec(config->connections->pdata[i])->name))
            return true;
    g_autoptr(TableSet) tables = table_set_new(config);
    return table_set_find(tables, config, name, error) != NULL;
}

bool subject_partition(const Invocation *call, const Config *config, char **label, GError **error)
{
    const char *date = option_text(call, "date");
    *label = NULL;
    if (!date)
        return true;
    Partition partition = partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, config->timezone);
    if (g_ascii_strcasecmp(date, "yesterday") == 0)
        partition = partition_add(partition, -1);
    else if (g_ascii_strcasecmp(date, "today") != 0 && !partition_parse(date, &partition, error))
        return FAIL_WITHIN(error, "--date: ");
    char text[PARTITION_LABEL_SIZE];
    *label = g_strdup(partition_label(partition, text));
    return true;
}
