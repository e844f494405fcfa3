#include "service/history/syncs.h"

#include "service/history/partition_key.h"

bool syncs_add(Store *store, const char *table, Partition partition, const Signal *signal, int64_t partition_end,
               int64_t deadline, GError **error)
{
    const PartitionKey key = partition_key(partition);
    const Arg late = deadline ? arg_int((signal->seen_at - deadline) / G_USEC_PER_SEC) : arg_text(NULL);
    return store_run(store,
                     "INSERT INTO syncs (table_id, partition_id, day, sync_id, status, row_count, as_of, signalled_at,"
                     " delay_seconds, late_seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                     ARGS(arg_text(table), arg_text(key.id), arg_text(key.day), arg_text(signal->sync_id),
                          arg_text(signal_status_name(signal->status)), arg_count(signal->rows),
                          arg_time(signal->as_of), arg_time(signal->seen_at),
                          arg_int((signal->seen_at - partition_end) / G_USEC_PER_SEC), late),
                     error);
}
