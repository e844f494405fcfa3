#include "service/actions/newest_verdicts.h"

#include "checks/model/result_json.h"
#include "service/history/newest_partitions.h"
#include "service/reports/expected_tables.h"
#include "service/schedule/gate_batch.h"

/* Takes `gate` and `rows`. `objects` is a GTree of json_t by id. */
static void add_object(GTree *objects, json_t *gate, const TableConfig *table, json_t *rows, const char *error)
{
    json_object_update_new(gate, json_pack("{ss? so? ss?}", "owner", table->spec.owner, "rows", rows, "error", error));
    g_tree_replace(objects, (char *)json_text_member(gate, "table"), gate);
}

/* `newest` was read a moment before the gate, so each of its parts counts only if the gate still rests on it. */
static void add_checked(GTree *objects, GateState gate, const NewestPartition *newest)
{
    const int64_t check_id = gate.gate.check.id;
    if (gate.gate.accepted && gate.state.acceptance.id == newest->acceptance_id)
        gate.accepted =
            (AcceptanceNote){.person = (char *)newest->accepted_by, .reason = (char *)newest->accepted_reason};
    json_t *object = gate_state_to_json(&gate);
    json_object_set_new(object, "open", json_boolean(gate_is_open(&gate, SEVERITY_WARNING)));
    const char *error = check_id && check_id == newest->attempt_id ? newest->error : NULL;
    add_object(objects, object, gate.tracked.table,
               check_id && check_id == newest->verdict_id ? row_counts_json(&newest->rows) : NULL,
               gate.signal.status == SIGNAL_INVALID ? gate.signal.problem : error);
}

/* Leaves out tables that have left the config, and a partition from before its table's grain was changed. */
static bool add_checked_tables(GTree *objects, const GateSources *sources, const TableSet *tables, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GArray) listed = newest_partitions_list(sources->store, strings, error);
    if (!listed)
        return false;
    g_autoptr(GArray) partitions = g_array_new(false, false, sizeof(TrackedPartition));
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (guint i = 0; i < listed->len; i++) {
        NewestPartition *newest = &g_array_index(listed, NewestPartition, i);
        const TableConfig *table = table_set_get(tables, newest->table);
        Partition partition;
        if (!table || !partition_parse(newest->partition, &partition, NULL) || partition.grain != table->spec.grain)
            continue;
        const TrackedPartition tracked =
            tracked_partition(sources->config, sources->store, sources->signals, table, partition);
        g_array_append_val(partitions, tracked);
        g_ptr_array_add(kept, newest);
    }
    g_autoptr(GateBatch) batch = gate_batch_read_current(partitions, error);
    if (!batch)
        return false;
    for (guint i = 0; i < kept->len; i++)
        add_checked(objects, g_array_index(batch->gates, GateState, i), kept->pdata[i]);
    return true;
}

static void add_other_tables(GTree *objects, const Config *config, const TableSet *tables)
{
    for (guint i = 0; i < tables->tables->len; i++) {
        const TableConfig *table = tables->tables->pdata[i];
        if (!g_tree_lookup(objects, table->spec.id))
            add_object(objects, gate_closed_json(table->spec.id, NULL, gate_waiting_text(WAITING_FOR_CHECK)), table,
                       NULL, NULL);
    }
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        g_autofree char *mistake = g_strconcat("its entry has a mistake: ", broken->message, NULL);
        add_object(objects, gate_closed_json(broken->subject, NULL, NULL), &broken->table, NULL, mistake);
    }
}

static int compare_ids(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
    return g_strcmp0(first, second);
}

static void release_object(void *object)
{
    json_decref(object);
}

json_t *newest_verdicts_json(const Config *config, Store *store, Signals *signals, GError **error)
{
    g_autoptr(TableSet) tables = expected_tables_find(config, store, error);
    g_autoptr(GTree) objects = g_tree_new_full(compare_ids, NULL, NULL, release_object);
    const GateSources sources = {.config = config, .store = store, .signals = signals};
    if (!tables || !add_checked_tables(objects, &sources, tables, error))
        return NULL;
    add_other_tables(objects, config, tables);
    json_t *array = json_array();
    for (GTreeNode *node = g_tree_node_first(objects); node; node = g_tree_node_next(node))
        json_array_append(array, g_tree_node_value(node));
    return array;
}
