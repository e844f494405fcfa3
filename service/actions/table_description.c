#include "service/actions/table_description.h"

#include "common/clock.h"
#include "service/config/tables.h"
#include "service/history/partitions.h"
#include "service/history/results.h"
#include "service/history/watched_tables.h"

/* Reads no row. The config is loaded again, since only this needs the connections' secrets; its sessions end with it.
 */
static TableResult *read_catalogs(const char *config_path, const char *id, GError **error)
{
    g_autoptr(Config) config = config_load(config_path, NEEDS_CONNECTIONS, error);
    g_autoptr(TableSet) tables = config ? table_set_new(config) : NULL;
    const TableConfig *table = tables ? table_set_find(tables, config, id, error) : NULL;
    if (!table)
        return NULL;
    const Partition now = partition_containing(table->spec.grain, clock_now() / G_USEC_PER_SEC, table->spec.timezone);
    const Partition last = partition_add(now, -1);
    CheckRequest request = check_request_default(&table->spec, &last);
    request.level = MAX(request.level, LEVEL_L2);
    return check_describe(&request, error);
}

static TableResult *describe_from_source(const Config *config, const char *id, GError **error)
{
    static GMutex reading;
    if (!g_mutex_trylock(&reading)) {
        error_set(error, ERROR_TRANSIENT, "another waiver is reading a catalog; try again");
        return NULL;
    }
    TableResult *described = read_catalogs(config->path, id, error);
    g_mutex_unlock(&reading);
    return described;
}

/* `*result` is the newest verdict, if there is one and it saw the columns, or the key if that is needed. */
static bool describe_from_history(Store *store, const char *id, bool needs_key, TableResult **result, GError **error)
{
    WatchedTable watched;
    Partition newest;
    PartitionState state = {0};
    if (!watched_read(store, id, &watched, error))
        return false;
    if (partition_parse(watched.newest_partition, &newest, NULL) && !partitions_read(store, id, newest, &state, error))
        return false;
    if (!state.verdict.id)
        return true;
    g_autoptr(TableResult) verdict = results_load(store, state.verdict.id, error);
    if (!verdict)
        return false;
    if (needs_key ? verdict->key_columns->len > 0 : verdict->covered->len + verdict->uncovered->len > 0)
        *result = g_steal_pointer(&verdict);
    return true;
}

TableResult *table_describe(const Config *config, Store *store, const TableConfig *table, bool needs_key,
                            GError **error)
{
    const char *id = table->spec.id;
    g_autoptr(GError) failure = NULL;
    TableResult *described = describe_from_source(config, id, &failure);
    if (!described && describe_from_history(store, id, needs_key, &described, error) && !described)
        error_set(error, ERROR_FAILED, "cannot see the columns of %s, nor has a check seen them: %s", id,
                  failure->message);
    return described;
}
