#include "checks/pushdown/buckets.h"

#include "checks/model/read_errors.h"
#include "checks/scan/packed.h"
#include "checks/scan/throttle.h"
#include "common/format.h"
#include "common/parallel.h"

typedef struct {
    Buckets *buckets;
    ResourceBudget *budget;
    atomic_bool failed;
} ChecksumFetch;

typedef struct {
    const ChecksumFetch *fetch;
    BucketRows *bucket_rows;
    const Relation *relation;
    const Sql *sql;
    int64_t rows;
} ChecksumQuery;

bool cell_add_to(Total *total, const Value *cell, int64_t times)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    value_append(text, cell);
    Number number = {0};
    if (cell->kind != VALUE_NULL &&
        !(number_parse(text->str, text->len, true, scratch, &number) && number_is_finite(&number)))
        return false;
    g_auto(Total) term = {0};
    total_add_number(&term, &number);
    total_add(total, &term, times);
    return true;
}

int64_t cell_count(const Value *cell)
{
    g_auto(Total) total = {0};
    return cell_add_to(&total, cell, 1) && total.places == 0 && total.overflow == NULL ? (int64_t)total.units
                                                                                       : COUNT_UNKNOWN;
}

static bool keep_row(void *context, const Value *row, GError **error)
{
    ChecksumQuery *call = context;
    const int64_t bucket = cell_count(&row[CELL_BUCKET]);
    if (row[CELL_BUCKET].kind == VALUE_NULL || bucket < 0 || bucket >= call->fetch->buckets->checksum_plan->buckets ||
        cell_count(&row[CELL_ROWS]) <= 0)
        return FAIL(error, ERROR_FAILED, "the checksum query gave an impossible bucket number or row count");
    call->rows += cell_count(&row[CELL_ROWS]);
    for (size_t i = 0; i < call->bucket_rows->width; i++)
        packed_add(call->bucket_rows->cells, &row[i]);
    return true;
}

static bool run_checksum_query(Db *db, void *context, GError **error)
{
    ChecksumQuery *call = context;
    call->bucket_rows->cells->len = 0;
    call->rows = 0;
    if (!throttle_wait_until_quiet(db, error))
        return false;
    const DbQuery query = {.sql = call->sql,
                           .width = call->bucket_rows->width,
                           .utc_offset = call->relation->utc_offset,
                           .reads_masked = call->relation->has_masked_columns,
                           .sink = keep_row,
                           .context = call};
    return throttle_query(call->fetch->budget, db, &query, error);
}

static void fetch_relation(void *context, size_t position)
{
    ChecksumFetch *fetch = context;
    const ChecksumPlan *checksum_plan = fetch->buckets->checksum_plan;
    BucketRows *bucket_rows = &g_array_index(fetch->buckets->results, BucketRows, position);
    const Relation *relation = plan_relation(checksum_plan->plan, bucket_rows->side, bucket_rows->relation);
    if (fetch->failed)
        return;
    g_autoptr(Sql) sql = checksum_plan_bucket_query(checksum_plan, bucket_rows->side, relation, &bucket_rows->width);
    ChecksumQuery call = {.fetch = fetch, .bucket_rows = bucket_rows, .relation = relation, .sql = sql};
    const int64_t started = g_get_monotonic_time();
    if (db_pool_run(relation->pool, run_checksum_query, &call, &bucket_rows->error)) {
        g_info("%s: %s %s, checksums: %s in %.2f s", checksum_plan->plan->spec->id, side_name(bucket_rows->side),
               relation->label, show_rows(call.rows).text, (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
        return;
    }
    read_error_mark(&bucket_rows->error, READ_CHECKSUMS, relation->label);
    fetch->failed = true;
}

Bucket *buckets_next_row(const Buckets *buckets, const BucketRows *bucket_rows, size_t *offset, Value *row)
{
    if (*offset == bucket_rows->cells->len)
        return NULL;
    const char *at = bucket_rows->cells->str + *offset;
    row[CELL_BUCKET] = packed_take(&at);
    for (size_t i = CELL_BUCKET + 1; i < bucket_rows->width; i++)
        row[i] = packed_take(&at);
    *offset = (size_t)(at - bucket_rows->cells->str);
    return &buckets->buckets[cell_count(&row[CELL_BUCKET])];
}

static void add_checksum(Buckets *buckets, Bucket *bucket, Side side, int64_t rows, const Total *checksum)
{
    bucket->rows[side] += rows;
    buckets->rows[side] += rows;
    total_add(&bucket->balance, checksum, side == SOURCE ? 1 : -1);
    total_add(&buckets->checksum[side], checksum, 1);
}

void buckets_add_row(Buckets *buckets, Side side, RowChecksum checksum)
{
    add_checksum(buckets, &buckets->buckets[checksum.bucket], side, 1, &(Total){.units = checksum.value});
}

static void add_bucket_rows(Buckets *buckets, const BucketRows *bucket_rows)
{
    const GArray *aggregates = buckets->checksum_plan->aggregates;
    g_autofree Value *row = g_new0(Value, bucket_rows->width);
    size_t offset = 0;
    for (Bucket *bucket = NULL; (bucket = buckets_next_row(buckets, bucket_rows, &offset, row)) != NULL;) {
        g_auto(Total) checksum = {0};
        bool sound = row[CELL_CHECKSUM].kind != VALUE_NULL;
        if (sound)
            sound = cell_add_to(&checksum, &row[CELL_CHECKSUM], 1);
        if (!sound)
            buckets->has_bad_checksum[bucket_rows->side] = true;
        add_checksum(buckets, bucket, bucket_rows->side, cell_count(&row[CELL_ROWS]), &checksum);
        const Value *cell = &row[FIXED_CELLS];
        for (guint i = 0; i < aggregates->len; i++) {
            const Aggregate *aggregate = &g_array_index(aggregates, Aggregate, i);
            g_auto(Total) unused = {0};
            if (aggregate->side != bucket_rows->side)
                continue;
            const bool is_number = cell_add_to(&unused, cell++, 1);
            if (!is_number && aggregate->kind != AGGREGATE_WATERMARK)
                sound = false;
        }
        bucket->state = sound ? bucket->state : BUCKET_STREAMED;
    }
}

static void bucket_rows_clear(gpointer data)
{
    bytes_free(((BucketRows *)data)->cells);
    g_clear_error(&((BucketRows *)data)->error);
}

bool buckets_fetch(Buckets *buckets, ResourceBudget *budget, const ChecksumPlan *checksum_plan, GError **error)
{
    *buckets = (Buckets){.checksum_plan = checksum_plan,
                         .buckets = g_new0(Bucket, checksum_plan->buckets),
                         .results = g_array_new(FALSE, FALSE, sizeof(BucketRows))};
    g_array_set_clear_func(buckets->results, bucket_rows_clear);
    const Side target_first[] = {TARGET, SOURCE};
    for (size_t k = 0; k < SIDES; k++) {
        const Side side = target_first[k];
        for (guint i = 0; checksum_plan->at_server[side] && i < checksum_plan->plan->relations[side]->len; i++) {
            const BucketRows bucket_rows = {.side = side, .relation = i, .cells = g_string_new(NULL)};
            g_array_append_val(buckets->results, bucket_rows);
        }
    }
    const int64_t started = g_get_monotonic_time();
    parallel_for(buckets->results->len, budget->limits.jobs, fetch_relation,
                 &(ChecksumFetch){.buckets = buckets, .budget = budget});
    buckets->elapsed = g_get_monotonic_time() - started;
    for (guint i = 0; i < buckets->results->len; i++) {
        BucketRows *bucket_rows = &g_array_index(buckets->results, BucketRows, i);
        if (bucket_rows->error != NULL) {
            g_propagate_error(error, g_steal_pointer(&bucket_rows->error));
            return false;
        }
    }
    for (guint i = 0; i < buckets->results->len; i++)
        add_bucket_rows(buckets, &g_array_index(buckets->results, BucketRows, i));
    return true;
}

void buckets_compare(Buckets *buckets)
{
    for (Bucket *bucket = buckets->buckets; bucket < buckets->buckets + buckets->checksum_plan->buckets; bucket++)
        if (bucket->rows[SOURCE] != bucket->rows[TARGET] || total_sign(&bucket->balance) != 0)
            bucket->state = BUCKET_STREAMED;
}

void buckets_clear(Buckets *buckets)
{
    for (uint32_t i = 0; buckets->buckets != NULL && i < buckets->checksum_plan->buckets; i++)
        total_clear(&buckets->buckets[i].balance);
    for (Side side = SOURCE; side < SIDES; side++)
        total_clear(&buckets->checksum[side]);
    g_clear_pointer(&buckets->buckets, g_free);
    g_clear_pointer(&buckets->results, g_array_unref);
}

void buckets_foreach_cleared(const Buckets *buckets, AggregateSink take, void *context)
{
    const GArray *aggregates = buckets->checksum_plan->aggregates;
    for (guint i = 0; i < buckets->results->len; i++) {
        const BucketRows *bucket_rows = &g_array_index(buckets->results, BucketRows, i);
        g_autofree Value *row = g_new0(Value, bucket_rows->width);
        size_t offset = 0;
        for (const Bucket *bucket = NULL; (bucket = buckets_next_row(buckets, bucket_rows, &offset, row)) != NULL;) {
            const Value *cell = &row[FIXED_CELLS];
            for (guint k = 0; k < aggregates->len && bucket->state == BUCKET_CLEARED; k++)
                if (g_array_index(aggregates, Aggregate, k).side == bucket_rows->side)
                    take(context, bucket_rows, &g_array_index(aggregates, Aggregate, k), row, cell++);
        }
    }
}
