#include "service/schedule/snapshots.h"

#include "alerting/quality.h"
#include "common/clock.h"
#include "service/history/snapshot_records.h"

/* A check from before its partition began had a mistyped date, and shows nothing of that day. */
static bool had_begun(const TableSpec *spec, Partition partition, int64_t checked_at)
{
    return checked_at >= partition_start(partition, spec->timezone) * G_USEC_PER_SEC;
}

bool snapshot_age(Store *store, const TableSpec *spec, Partition partition, const PartitionState *state, bool has_later,
                  SnapshotAge *age, GError **error)
{
    *age = SNAPSHOT_CURRENT;
    if (!spec_is_snapshot(spec))
        return true;
    char label[PARTITION_LABEL_SIZE];
    char current[PARTITION_LABEL_SIZE];
    partition_label(partition_containing(spec->grain, clock_now() / G_USEC_PER_SEC, spec->timezone), current);
    g_autoptr(Rows) rows = verdicts_list_later(store, spec->id, partition_label(partition, label), current, error);
    if (!rows)
        return false;
    const bool has_verdict = state->verdict.id && had_begun(spec, partition, state->verdict.started_at);
    for (size_t i = 0; i < rows->count && !has_later; i++) {
        Partition later;
        has_later =
            partition_parse(rows_text(rows, i, 0), &later, NULL) && had_begun(spec, later, rows_time(rows, i, 1));
    }
    if (has_later)
        *age = has_verdict ? SNAPSHOT_SUPERSEDED : SNAPSHOT_UNRECORDED;
    return true;
}

void loaded_record_clear(LoadedRecord *record)
{
    g_clear_pointer(&record->result, result_free);
    g_clear_pointer(&record->digest_layout, g_free);
}

bool snapshot_load_record(Store *store, const TableSpec *spec, Partition partition, LoadedRecord *record,
                          GError **error)
{
    char label[PARTITION_LABEL_SIZE];
    int64_t check_id = 0;
    if (!snapshot_record_pin(store, spec->id, partition_label(partition, label), &check_id, error))
        return false;
    record->result = results_load(store, check_id, error);
    if (!record->result)
        return false;
    const Metric *layout = result_find_metric(record->result, "digest_layout");
    return !layout || digest_layouts_read(store, layout->value[TARGET], &record->digest_layout, error);
}

/* The history does not keep the sample that was configured, but the state knows if a smaller one was asked for. */
bool snapshot_record_is_shallow(const TableResult *record, const TableSpec *spec, const PartitionState *state)
{
    if (result_severity_without_rules(record) >= SEVERITY_WARNING || !coverage_of(record).read_source)
        return false;
    return record->level < MIN(record->configured_level, spec->level) ||
           (state->shallow && record->sampled < spec->sample);
}

bool snapshot_save_layout(Store *store, const TableResult *result, GError **error)
{
    const Metric *layout = result_find_metric(result, "digest_layout");
    if (!layout || !result->digest_layout)
        return true;
    return digest_layouts_add(store, layout->value[TARGET], result->digest_layout, error);
}
