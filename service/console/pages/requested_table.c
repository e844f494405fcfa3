#include "service/console/pages/requested_table.h"

TableStanding *requested_table_find(const ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GError) failure = NULL;
    TableStanding *standing = table_standing_find(request->config, request->store, request->arguments[0], &failure);
    if (!standing) {
        response->status = error_is(failure, ERROR_USAGE) ? HTTP_NOT_FOUND : HTTP_UNAVAILABLE;
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return standing;
}

json_t *requested_table_values(const TableStanding *standing)
{
    const TableConfig *entry = standing->broken ? &standing->broken->table : standing->table;
    return json_pack("{ss ss? ss? sb}", "table", standing->id, "owner", entry ? entry->spec.owner : NULL, "mistake",
                     standing->broken ? standing->broken->message : NULL, "left_config", !entry);
}
