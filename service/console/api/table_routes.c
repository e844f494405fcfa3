#include "service/console/api/table_routes.h"

#include "checks/model/result_json.h"
#include "service/actions/newest_verdicts.h"
#include "service/console/http/row_values.h"
#include "service/reports/table_standing.h"

bool api_tables(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    json_t *tables = newest_verdicts_json(request->config, request->store, request->signals, error);
    if (tables)
        response_json(response, HTTP_OK, json_pack("{so}", "tables", tables));
    return tables != NULL;
}

/* Its latest check, as `run` printed it and `report` shows it, even if that is an error and a verdict stands. */
static bool find_check(const ConsoleRequest *request, ConsoleResponse *response, TableStanding **table,
                       int64_t *check_id, GError **error)
{
    Partition partition;
    if (!dates_parse_one(request->arguments[1], request->config->timezone, &partition, error)) {
        action_error_name_members(*error);
        return REFUSE_WITH(response, HTTP_BAD_REQUEST);
    }
    const TableStanding *standing = *table =
        table_standing_find(request->config, request->store, request->arguments[0], error);
    if (!standing)
        return REFUSE_WITH(response, error_is(*error, ERROR_USAGE) ? HTTP_NOT_FOUND : HTTP_UNAVAILABLE);
    PartitionState state;
    if (!partitions_read(request->store, standing->id, partition, &state, error))
        return false;
    *check_id = state.attempt.id ? state.attempt.id : state.verdict.id;
    char label[PARTITION_LABEL_SIZE];
    return *check_id || REFUSE(response, HTTP_NOT_FOUND, error, "%s %s has not been checked", standing->id,
                               partition_label(partition, label));
}

bool api_partition(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(TableStanding) table = NULL;
    int64_t check_id = 0;
    if (!find_check(request, response, &table, &check_id, error))
        return false;
    g_autoptr(TableResult) result = row_values_load_result(request, table, check_id, error);
    if (!result)
        return false;
    JsonWriter writer = {.out = response_begin(response, HTTP_OK, "application/json")};
    json_writer_begin_object(&writer, NULL);
    result_write_json(&writer, result);
    json_writer_end_object(&writer);
    return true;
}
