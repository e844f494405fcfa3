/*
 * Rows fall into a prime number of buckets by their key. Each server returns a count and a sum of row hashes for each
 * bucket. A bucket in which both agree is cleared; the others are streamed as usual. So a checksum may only clear rows,
 * and only the stream may call a row different.
 *
 * In a mixed plan only one side's server hashes. The other side is streamed once, and its checksums are computed here.
 *
 * From a cluster, at most max_stream_rows are streamed. Past that, the remaining buckets stay unread, and the grade is
 * extrapolated from those that were read.
 */
#include "checks/pushdown/pushdown.h"

#include "checks/plan/sql_text_form.h"
#include "checks/pushdown/streamed_side.h"
#include "common/format.h"
#include "common/parallel.h"

enum { MAX_LISTED_BUCKETS = 50000 };

const char *pushdown_method_name(const Pushdown *pushdown)
{
    return pushdown == NULL ? "stream" : checksum_plan_is_mixed(&pushdown->checksum_plan) ? "mixed" : "pushdown";
}

void pushdown_free(Pushdown *pushdown)
{
    if (pushdown == NULL)
        return;
    buckets_clear(&pushdown->buckets);
    g_array_unref(pushdown->checksum_plan.aggregates);
    g_free(pushdown->shard_rows);
    g_free(pushdown->nulls);
    g_free(pushdown->client.uncleared);
    g_free(pushdown);
}

static int64_t larger_side(const Bucket *bucket)
{
    return MAX(bucket->rows[SOURCE], bucket->rows[TARGET]);
}

/* Some buckets can stand for the rest only if a row and its counterpart always share one. */
static void choose_streamed(Pushdown *pushdown)
{
    const Plan *plan = pushdown->checksum_plan.plan;
    Bucket *const first = pushdown->buckets.buckets;
    Bucket *const end = first + pushdown->checksum_plan.buckets;
    int64_t rows = 0;
    for (const Bucket *bucket = first; bucket < end; bucket++) {
        pushdown->streamed_buckets += bucket->state == BUCKET_STREAMED;
        rows += bucket->state == BUCKET_STREAMED ? larger_side(bucket) : 0;
    }
    const bool limited = pushdown->on_cluster && text_form_key_is_exact(plan);
    const uint32_t uncleared = pushdown->streamed_buckets;
    if (!limited || ((uint64_t)rows <= plan->spec->max_stream_rows && uncleared <= MAX_LISTED_BUCKETS)) {
        pushdown->streams_all = uncleared > MAX_LISTED_BUCKETS || uncleared == pushdown->checksum_plan.buckets;
        for (Bucket *bucket = first; bucket < end && pushdown->streams_all; bucket++)
            bucket->state = BUCKET_STREAMED;
        return;
    }
    int64_t taken = 0;
    pushdown->streamed_buckets = 0;
    for (Bucket *bucket = first; bucket < end; bucket++) {
        if (bucket->state != BUCKET_STREAMED)
            continue;
        if (taken > 0 && ((uint64_t)(taken + larger_side(bucket)) > plan->spec->max_stream_rows ||
                          pushdown->streamed_buckets == MAX_LISTED_BUCKETS)) {
            bucket->state = BUCKET_UNREAD;
            continue;
        }
        taken += larger_side(bucket);
        pushdown->streamed_buckets++;
    }
    pushdown->extrapolation_factor = (double)uncleared / pushdown->streamed_buckets;
}

static void add_counts(void *context, G_GNUC_UNUSED const BucketRows *bucket_rows, const Aggregate *aggregate,
                       G_GNUC_UNUSED const Value *row, const Value *cell)
{
    Pushdown *pushdown = context;
    pushdown->null_keys += aggregate->kind == AGGREGATE_NULL_KEYS ? cell_count(cell) : 0;
    if (aggregate->kind == AGGREGATE_NULLS)
        pushdown->nulls[aggregate->column] += cell_count(cell);
    pushdown->distinct_keys += aggregate->kind == AGGREGATE_DISTINCT_KEYS ? cell_count(cell) : 0;
}

static void count_unstreamed(Pushdown *pushdown)
{
    for (guint i = 0; i < pushdown->buckets.results->len; i++) {
        const BucketRows *bucket_rows = &g_array_index(pushdown->buckets.results, BucketRows, i);
        g_autofree Value *row = g_new0(Value, bucket_rows->width);
        size_t offset = 0;
        for (const Bucket *bucket = NULL;
             (bucket = buckets_next_row(&pushdown->buckets, bucket_rows, &offset, row)) != NULL;) {
            const int64_t rows = bucket->state != BUCKET_STREAMED ? cell_count(&row[CELL_ROWS]) : 0;
            pushdown->rows[bucket_rows->side] += rows;
            pushdown->shard_rows[bucket_rows->relation] += bucket_rows->side == SOURCE ? rows : 0;
        }
    }
    for (uint32_t i = 0; i < pushdown->checksum_plan.buckets; i++) {
        const Bucket *bucket = &pushdown->buckets.buckets[i];
        for (Side side = SOURCE; side < SIDES && bucket->state == BUCKET_UNREAD; side++)
            pushdown->unread_surplus[side] += MAX(bucket->rows[side] - bucket->rows[!side], 0);
    }
}

static void count_cleared(Pushdown *pushdown)
{
    buckets_foreach_cleared(&pushdown->buckets, add_counts, pushdown);
    if (pushdown->checksum_plan.keys_are_unique)
        pushdown->distinct_keys = pushdown->rows[TARGET] - pushdown->null_keys;
    else if (pushdown->checksum_plan.hash == HASH_CRC32 && pushdown->rows[TARGET] > 0)
        pushdown->distinct_keys = COUNT_UNKNOWN;
}

static bool fetch_checksums(Pushdown *pushdown, ResourceBudget *budget, GError **error)
{
    GError *failure = NULL;
    if (buckets_fetch(&pushdown->buckets, budget, &pushdown->checksum_plan, &failure))
        return true;
    pushdown->was_refused = error_is_refusal(failure);
    g_propagate_error(error, failure);
    return false;
}

typedef struct {
    Pushdown *pushdown;
    Pass pass;
    SideScan *scans;
    const Checkpoint *checkpoint;
    atomic_bool fetch_failed;
    GError *fetch_error;
    GError *scan_error;
} MixedRead;

static void read_side_by_its_method(void *context, size_t side)
{
    MixedRead *read = context;
    Pushdown *pushdown = read->pushdown;
    if (pushdown_covers(pushdown, (Side)side)) {
        ResourceBudget *budget = read->scans[side].output.entries->spill->budget;
        read->fetch_failed = !fetch_checksums(pushdown, budget, &read->fetch_error);
        return;
    }
    SideScan *wanted[SIDES] = {NULL, NULL};
    wanted[side] = &read->scans[side];
    if (!scan_sides(&read->pass, wanted, read->checkpoint, &read->scan_error) && read->fetch_failed)
        g_clear_error(&read->scan_error); /* it only gave up */
}

static bool read_mixed(Pushdown *pushdown, const Pass *pass, SideScan scans[SIDES], const Checkpoint *checkpoint,
                       GError **error)
{
    MixedRead read = {.pushdown = pushdown, .pass = *pass, .scans = scans, .checkpoint = checkpoint};
    read.pass.abandoned = &read.fetch_failed;
    parallel_for(SIDES, SIDES, read_side_by_its_method, &read);
    if (read.scan_error == NULL && read.fetch_error == NULL)
        return streamed_side_fill_buckets(pushdown, scans, error);
    GError **failure = read.scan_error != NULL ? &read.scan_error : &read.fetch_error;
    g_propagate_error(error, g_steal_pointer(failure));
    g_clear_error(&read.fetch_error);
    return false;
}

bool pushdown_compare(Pushdown *pushdown, const Pass *pass, SideScan scans[SIDES], const Checkpoint *checkpoint,
                      GError **error)
{
    const ChecksumPlan *checksum_plan = &pushdown->checksum_plan;
    const bool is_mixed = checksum_plan_is_mixed(checksum_plan);
    const bool ok = is_mixed ? read_mixed(pushdown, pass, scans, checkpoint, error)
                             : fetch_checksums(pushdown, scans[SOURCE].output.entries->spill->budget, error);
    if (!ok)
        return false;
    buckets_compare(&pushdown->buckets);
    choose_streamed(pushdown);
    count_unstreamed(pushdown);
    g_info("%s: %s of %s buckets are left to stream", checksum_plan->plan->spec->id,
           show_count(pushdown->streamed_buckets).text, show_count(checksum_plan->buckets).text);
    if (!is_mixed) {
        count_cleared(pushdown);
        return true;
    }
    pushdown->client.uncleared = g_new(bool, checksum_plan->buckets);
    for (uint32_t i = 0; i < checksum_plan->buckets; i++)
        pushdown->client.uncleared[i] = pushdown->buckets.buckets[i].state == BUCKET_STREAMED;
    return streamed_side_drop_cleared(pushdown, scans, error);
}

void pushdown_append_streamed(const Pushdown *pushdown, const Relation *relation, const char *test, Sql *conditions)
{
    g_autofree char *bucket = checksum_plan_bucket(&pushdown->checksum_plan, relation);
    sql_and(conditions);
    g_string_append_printf(conditions->text, "%s %s (", bucket, test);
    for (uint32_t i = 0, count = 0; i < pushdown->checksum_plan.buckets; i++)
        if (pushdown->buckets.buckets[i].state == BUCKET_STREAMED)
            g_string_append_printf(conditions->text, "%s%u", count++ > 0 ? "," : "", i);
    sql_append(conditions, ")");
}

void pushdown_narrow(const void *pushdown, Side side, const Relation *relation, Sql *conditions)
{
    if (pushdown_covers(pushdown, side))
        pushdown_append_streamed(pushdown, relation, "IN", conditions);
}
