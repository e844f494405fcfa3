#include "service/history/outage_hosts.h"

static void outage_host_free(OutageHost *entry)
{
    g_free(entry->incident);
    g_free(entry->host);
    g_free(entry);
}

GPtrArray *outage_hosts_list(Store *store, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT incident_id, host, failed_at FROM outage_hosts", NULL, error);
    if (!rows)
        return NULL;
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)outage_host_free);
    for (size_t row = 0; row < rows->count; row++) {
        const OutageHost entry = {.incident = g_strdup(rows_text(rows, row, 0)),
                                  .host = g_strdup(rows_text(rows, row, 1)),
                                  .failed_at = rows_time(rows, row, 2)};
        g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
    }
    return entries;
}

bool outage_host_save(Store *store, const char *incident, const char *host, int64_t failed_at, GError **error)
{
    return store_run(store,
                     "INSERT INTO outage_hosts (incident_id, host, failed_at) VALUES (?, ?, ?) "
                     "ON CONFLICT (incident_id, host) DO UPDATE SET failed_at = excluded.failed_at",
                     ARGS(arg_text(incident), arg_text(host), arg_time(failed_at)), error);
}

bool outage_host_delete(Store *store, const char *incident, const char *host, GError **error)
{
    return store_run(store, "DELETE FROM outage_hosts WHERE incident_id = ? AND host = ?",
                     ARGS(arg_text(incident), arg_text(host)), error);
}
