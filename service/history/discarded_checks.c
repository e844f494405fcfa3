#include "service/history/discarded_checks.h"

bool discarded_checks_add(Store *store, const TableResult *result, const CheckContext *context, const char *reason,
                          GError **error)
{
    g_autofree char *day = g_strndup(result->partition, strlen("2026-12-24"));
    const char *finding = result->findings->len > 0 ? result->findings->pdata[0] : NULL;
    return store_run(store,
                     "INSERT INTO discarded_checks (run_id, table_id, partition_id, day, sync_id, reason, status,"
                     " severity, level, source_rows, target_rows, finding, started_at)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     ARGS(arg_text(context->run_id), arg_text(result->table), arg_text(result->partition),
                          arg_text(day), arg_text(context->sync_id), arg_text(reason),
                          arg_text(status_name(result->status)), arg_text(severity_name(result->severity)),
                          arg_text(level_name(result->level)), arg_count(result->rows.side[SOURCE]),
                          arg_count(result->rows.side[TARGET]), arg_text(result->error ? result->error : finding),
                          arg_time(result->started_at)),
                     error);
}
