#include "checks/pushdown/streamed_side.h"

#include "checks/scan/checksummed_row.h"
#include "checks/scan/group_by_key.h"
#include "common/interrupt.h"

typedef struct {
    Pushdown *pushdown;
    const Plan *plan;
    HashPartitions *uncleared;
    Accumulator *accumulators[SIDES];
    PartitionDigest cleared_digest;
    GArray *kept_columns;
    CanonicalValue *values; /* by column */
    int64_t cleared_rows;   /* of the current key */
} RowSorter;

bool streamed_side_fill_buckets(Pushdown *pushdown, const SideScan scans[SIDES], GError **error)
{
    const Side side = pushdown->client.side;
    const HashPartitions *rows = scans[side].output.entries;
    g_autoptr(GString) block = g_string_new(NULL);
    for (size_t part = 0; part < HASH_PARTS; part++) {
        if (!interrupt_sleep(0, error))
            return false;
        for (guint i = 0; i < hash_partitions_block_count(rows, part); i++) {
            block->len = 0;
            if (!hash_partitions_load_block(rows, hash_partitions_block(rows, part, i), block, error))
                return false;
            for (const char *at = block->str; at < block->str + block->len;) {
                const KeyedRecord record = record_take(&at, side);
                buckets_add_row(&pushdown->buckets, side, checksummed_row_read(&record).checksum);
            }
        }
    }
    return true;
}

/* Where some buckets stand for the rest, the sums are of those alone. */
static bool sort_row(RowSorter *sorter, const KeyedRecord *record, GError **error)
{
    const ChecksummedRow row = checksummed_row_read(record);
    const BucketState state = sorter->pushdown->buckets.buckets[row.checksum.bucket].state;
    if (state != BUCKET_STREAMED && sorter->pushdown->extrapolation_factor > 1)
        return true;
    const char *at = row.values;
    for (guint i = 0; i < sorter->kept_columns->len; i++)
        sorter->values[g_array_index(sorter->kept_columns, size_t, i)] = canonical_take(&at);
    if (!accumulator_add_row(sorter->accumulators[record->side], sorter->values, error))
        return false;
    if (state == BUCKET_CLEARED) {
        sorter->cleared_rows++;
        while (at < record->payload + record->payload_length)
            sorter->pushdown->nulls[varint_take(&at)]++;
        partition_digest_add(&sorter->cleared_digest, row.digest.low, row.digest.high);
        return accumulator_add_row(sorter->accumulators[!record->side], sorter->values, error);
    }
    if (!plan_matches_rows(sorter->plan))
        return true;
    return hash_partitions_add(sorter->uncleared, record->key, record->key_length, row.payload, row.payload_length,
                               error);
}

static bool sort_rows_of_key(void *state, const KeyedRecord *records, size_t count, bool last, GError **error)
{
    RowSorter *sorter = state;
    for (size_t i = 0; i < count; i++)
        if (!sort_row(sorter, &records[i], error))
            return false;
    if (!last)
        return true;
    if (plan_has_key(sorter->plan) && canonical_any_null(records->key, records->key_length))
        sorter->pushdown->null_keys += sorter->cleared_rows;
    else
        sorter->pushdown->distinct_keys += sorter->cleared_rows > 0;
    sorter->cleared_rows = 0;
    return true;
}

bool streamed_side_drop_cleared(Pushdown *pushdown, SideScan scans[SIDES], GError **error)
{
    const Plan *plan = pushdown->checksum_plan.plan;
    const Side streamed = pushdown->client.side;
    Spill *spill = scans[streamed].output.entries->spill;
    g_autoptr(HashPartitions) rows = g_steal_pointer(&scans[streamed].output.entries);
    g_autoptr(HashPartitions) none = hash_partitions_new(spill);
    g_autoptr(GArray) kept_columns = accumulator_kept_columns(plan);
    g_autofree CanonicalValue *values = g_new0(CanonicalValue, plan->columns->len);
    g_autoptr(Accumulator) source = accumulator_new(plan, scans[SOURCE].output.measures, false);
    g_autoptr(Accumulator) target = accumulator_new(plan, scans[TARGET].output.measures, false);
    scans[streamed].output.entries = hash_partitions_new(spill);
    RowSorter sorter = {.pushdown = pushdown,
                        .plan = plan,
                        .uncleared = scans[streamed].output.entries,
                        .accumulators = {source, target},
                        .kept_columns = kept_columns,
                        .values = values};
    HashPartitions *const sides[SIDES] = {streamed == SOURCE ? rows : none, streamed == TARGET ? rows : none};
    if (!group_by_key(sides, sort_rows_of_key, (void *[]){&sorter}, 1, error))
        return false;
    partition_digest_add(&scans[!streamed].output.digest, sorter.cleared_digest.low, sorter.cleared_digest.high);
    for (Side side = SOURCE; side < SIDES; side++)
        if (!accumulator_finish(sorter.accumulators[side], error))
            return false;
    return hash_partitions_seal(sorter.uncleared, error);
}
