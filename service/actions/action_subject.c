#include "service/actions/action_subject.h"

#include "alerting/channel.h"
#include "common/names.h"
#include "service/config/date_range.h"

#include <string.h>

bool action_require_date(ActionCall *call, const char *action, GError **error)
{
    return action_option(call, "date") ||
           BAD_REQUEST(call, error, "%s needs --date, such as --date 2026-12-24 or --date yesterday", action);
}

const TableConfig *action_find_table(ActionCall *call, TableSet *tables, const char *id, GError **error)
{
    const TableConfig *table = table_set_find(tables, call->config, id, error);
    if (!table && !table_set_broken_entry(tables, id))
        call->failure = ACTION_UNKNOWN_TABLE;
    return table;
}

/* Enough of the table to signal for. Its grain may be what is wrong, so an hour in the date decides. */
static TableConfig stand_in_for(const Config *config, const BrokenEntry *broken, const char *id, DateRange range)
{
    TableConfig table = broken->table;
    table.spec.id = broken == broken_entry_with_id(config, id) ? broken->id : id;
    table.signal = true;
    if (range.first.grain == GRAIN_HOUR || range.last.grain == GRAIN_HOUR)
        table.spec.grain = GRAIN_HOUR;
    g_warning("%s is not checked until its entry is mended: %s", id, broken->message);
    return table;
}

static bool find_table(ActionCall *call, ActionSubject *subject, TableSearch search, DateRange range, GError **error)
{
    const Config *config = call->config;
    const char *id = call->table;
    if (!g_utf8_validate(id, -1, NULL))
        return BAD_REQUEST(call, error, "the table's name is not UTF-8");
    subject->tables = table_set_new(config);
    if (search == FIND_AT_SOURCE && !table_set_get(subject->tables, id))
        table_set_discover(subject->tables, config, NULL, NULL);
    subject->table = action_find_table(call, subject->tables, id, error);
    if (subject->table || search != FIND_EVEN_BROKEN)
        return subject->table != NULL;
    const BrokenEntry *broken = table_set_broken_entry(subject->tables, id);
    broken = broken ? broken : broken_entry_nameless(config);
    if (!broken)
        return false;
    g_clear_error(error);
    call->failure = ACTION_UNAVAILABLE;
    subject->stand_in = stand_in_for(config, broken, id, range);
    subject->table = &subject->stand_in;
    return true;
}

static bool find_partitions(ActionCall *call, ActionSubject *subject, TableSearch search, GError **error)
{
    DateRange range;
    if (!dates_parse(action_option(call, "date"), call->config->timezone, &range, error))
        return BLAME_REQUEST(call);
    if (!find_table(call, subject, search, range, error))
        return false;
    subject->partitions = dates_partitions(range, &subject->table->spec);
    if (subject->partitions->len == 0) {
        dates_refuse(range, &subject->table->spec, error);
        return BLAME_REQUEST(call);
    }
    if (call->via != VIA_COMMAND && subject->partitions->len > MAX_REMOTE_PARTITIONS)
        return BAD_REQUEST(call, error, "--date names %u partitions, and the limit for one request is %d",
                           subject->partitions->len, MAX_REMOTE_PARTITIONS);
    return true;
}

ActionSubject *action_subject_find(ActionCall *call, TableSearch search, GError **error)
{
    g_autoptr(ActionSubject) subject = g_new0(ActionSubject, 1);
    return find_partitions(call, subject, search, error) ? g_steal_pointer(&subject) : NULL;
}

void action_subject_free(ActionSubject *subject)
{
    if (!subject)
        return;
    g_clear_pointer(&subject->partitions, g_array_unref);
    table_set_free(subject->tables);
    g_free(subject);
}

bool action_check_pattern(ActionCall *call, const char *name, GError **error)
{
    const Config *config = call->config;
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return BAD_REQUEST(call, error, "TABLE must be a name or a glob, in UTF-8");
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
           action_find_table(call, tables, name, error) != NULL;
}

bool action_read_label(ActionCall *call, const char *action, char **label, GError **error)
{
    const char *date = action_option(call, "date");
    *label = NULL;
    if (!date)
        return true;
    if (strstr(date, ".."))
        return BAD_REQUEST(call, error, "--date: %s takes one day or hour, not a range; leave it out for all", action);
    Partition partition;
    if (!dates_parse_one(date, call->config->timezone, &partition, error))
        return BLAME_REQUEST(call);
    char text[PARTITION_LABEL_SIZE];
    *label = g_strdup(partition_label(partition, text));
    return true;
}
