#include "service/schedule/gate_batch.h"

#include "service/schedule/job.h"

static TablePartition key_of(const TrackedPartition *tracked)
{
    return (TablePartition){.table = tracked->table->spec.id, .partition = tracked->partition};
}

/* The signal of each partition whose table has any, in their order. NULL if Redis cannot be read. */
static Signal *read_signals(const TrackedPartition *tracked, guint count, GError **error)
{
    g_autofree TablePartition *keys = g_new(TablePartition, count);
    size_t wanted = 0;
    for (guint i = 0; i < count; i++)
        if (tracked[i].table->signal)
            keys[wanted++] = key_of(&tracked[i]);
    g_autofree Signal *signals = g_new(Signal, MAX(wanted, 1));
    if (wanted > 0 && !signals_peek(tracked->signals, keys, wanted, signals, error))
        return NULL;
    return g_steal_pointer(&signals);
}

static PartitionState *read_states(const TrackedPartition *tracked, guint count, GError **error)
{
    g_autofree TablePartition *keys = g_new(TablePartition, count);
    for (guint i = 0; i < count; i++)
        keys[i] = key_of(&tracked[i]);
    g_autofree PartitionState *states = g_new(PartitionState, count);
    return partitions_read_runs(tracked->store, keys, count, states, error) ? g_steal_pointer(&states) : NULL;
}

GateBatch *gate_batch_read(const GArray *partitions, GError **error)
{
    g_autoptr(GateBatch) batch = g_new0(GateBatch, 1);
    batch->gates = g_array_sized_new(false, false, sizeof(GateState), partitions->len);
    if (partitions->len == 0)
        return g_steal_pointer(&batch);
    const TrackedPartition *tracked = &g_array_index(partitions, TrackedPartition, 0);
    g_autofree Signal *signals = read_signals(tracked, partitions->len, &batch->redis_error);
    g_autofree PartitionState *states = read_states(tracked, partitions->len, error);
    if (!states)
        return NULL;
    for (guint i = 0, next = 0; i < partitions->len; i++) {
        const Signal signal = signals && tracked[i].table->signal ? signals[next++] : signal_none();
        const GateState gate = gate_state_preview(&tracked[i], &signal, &states[i]);
        g_array_append_val(batch->gates, gate);
    }
    return g_steal_pointer(&batch);
}

GateBatch *gate_batch_read_current(const GArray *partitions, GError **error)
{
    g_autoptr(GateBatch) batch = gate_batch_read(partitions, error);
    if (batch && batch->redis_error) {
        g_propagate_error(error, g_steal_pointer(&batch->redis_error));
        return NULL;
    }
    return g_steal_pointer(&batch);
}

void gate_batch_free(GateBatch *batch)
{
    g_array_unref(batch->gates);
    g_clear_error(&batch->redis_error);
    g_free(batch);
}

bool gate_batch_find_running(const GateBatch *batch, bool *running, GError **error)
{
    g_autoptr(GPtrArray) leases = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < batch->gates->len; i++) {
        const TrackedPartition *tracked = &g_array_index(batch->gates, GateState, i).tracked;
        g_ptr_array_add(leases, job_name(&(Job){.table = tracked->table, .partition = tracked->partition}));
    }
    return leases->len == 0 ||
           store_find_leases(g_array_index(batch->gates, GateState, 0).tracked.store, leases, running, error);
}
