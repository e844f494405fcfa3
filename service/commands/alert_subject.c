#include "service/commands/alert_subject.h"

#include "alerting/channel.h"
#include "common/names.h"
#include "service/config/date_range.h"
#include "service/config/tables.h"

#include <string.h>

bool subject_check(const Config *config, const char *name, GError **error)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return FAIL(error, ERROR_USAGE, "TABLE must be a name or a glob, in UTF-8");
    if (name_is_glob(name) || g_str_equal(name, SIGNALS_SUBJECT) || channels_find(config->channels, name))
        return true;
    for (guint i = 0; i < config->connections->len; i++)
        if (name_matches(name, db_pool_spec(config->connections->pdata[i])->name))
            return true;
    g_autoptr(TableSet) tables = table_set_new(config);
    for (guint i = 0; i < config->broken->len; i++)
        if (broken_entry_is_selected(config->broken->pdata[i], name))
            return true;
    return g_hash_table_contains(config->broken_connections, name) ||
           table_set_find(tables, config, name, error) != NULL;
}

bool subject_partition(const Invocation *call, const Config *config, char **label, GError **error)
{
    const char *date = option_text(call, "date");
    *label = NULL;
    if (!date)
        return true;
    if (strstr(date, ".."))
        return FAIL(error, ERROR_USAGE, "--date: %s takes one day or hour, not a range; leave it out for all",
                    call->command->name);
    Partition partition;
    if (!dates_parse_one(date, config->timezone, &partition, error))
        return false;
    char text[PARTITION_LABEL_SIZE];
    *label = g_strdup(partition_label(partition, text));
    return true;
}
