#include "service/console/http/row_values.h"

#include "checks/model/result_json.h"
#include "service/history/results.h"

TableResult *row_values_load_result(const ConsoleRequest *request, int64_t check_id, GError **error)
{
    g_autoptr(TableResult) result = results_load(request->store, check_id, error);
    if (!result || request->user->row_values)
        return g_steal_pointer(&result);
    g_autoptr(json_t) allowed = result_to_json(result, DETAIL_NO_ROW_VALUES);
    return result_from_json(allowed);
}
