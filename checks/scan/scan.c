/*
 * Each side is cut into slices, and its workers take them from a shared counter. A slice is encoded into an output of
 * its own, and merged into the side's only once the server has sent its last row, so a retry never counts a row twice.
 * When one side fails, the other gives up.
 *
 * Key ranges are independent: each takes a session, is retried alone, and is saved in the checkpoint. Page ranges are
 * valid only under one snapshot: one session (the exporter) holds it and reads, helpers join it if they can get a
 * session, and a retry starts from the first page.
 *
 * docs/architecture.md gives the order of sessions, slots and snapshots.
 */
#include "checks/scan/scan.h"

#include "checks/model/read_errors.h"
#include "checks/scan/slices.h"
#include "checks/scan/throttle.h"
#include "common/format.h"
#include "common/parallel.h"

#include <sched.h>

#define SLOT_POLL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct Scan Scan;

typedef struct {
    Scan *scan;
    Side side;
    SideScan *result;
    SliceSet slice_set;
    atomic_size_t next_slice;
    ScanOutput merged; /* the finished slices */
    Db *exporter;      /* holds the snapshot that page ranges are read under */
    char *snapshot;
    GError *error;
    atomic_bool failed;
} SideReader;

struct Scan {
    const Pass *pass;
    const Checkpoint *checkpoint;
    ResourceBudget *budget;
    SideReader sides[SIDES];
    GMutex lock;
    _Atomic(SideReader *) first_failed; /* the other side then gives up */
};

typedef struct {
    SideReader *side;
    DbPool *pool;
    Encoder *encoder;
    uint64_t batch_rows;
    uint64_t unreported;
    uint64_t rows;
    bool throttles_inline; /* an unsliced query sleeps as its rows arrive; a slice, after it */
} SliceStream;

SideScan side_scan_empty(const Plan *plan, Side side, Spill *spill)
{
    return (SideScan){.output = scan_output_empty(spill), .relation_rows = g_new0(int64_t, plan->relations[side]->len)};
}

void side_scan_clear(SideScan *side_scan)
{
    scan_output_clear(&side_scan->output);
    g_clear_pointer(&side_scan->relation_rows, g_free);
}

Sql *scan_query(const Pass *pass, Side side, const Relation *relation, const Sql *range)
{
    g_autoptr(Sql) conditions = pass->kind == PASS_OUTSIDE ? sql_new(relation->dialect) : relation_conditions(relation);
    if (pass->narrow != NULL)
        pass->narrow(pass->context, side, relation, conditions);
    if (range != NULL && range->text->len > 0) {
        sql_and(conditions);
        sql_append_sql(conditions, range);
    }
    g_autofree char *list = plan_select_list(relation, pass_width(pass, side));
    Sql *sql = relation_select(relation, list, conditions);
    if (pass->ending != NULL)
        sql_append(sql, pass->ending);
    return sql;
}

static void add_progress(const Scan *scan, uint64_t read, uint64_t expected)
{
    Progress *progress = scan->pass->plan->request.progress;
    if (progress != NULL && scan->pass->kind == PASS_DIGEST) {
        progress->rows_read += read;
        progress->rows_expected += expected;
    }
}

static bool is_abandoned(const SideReader *side)
{
    const atomic_bool *abandoned = side->scan->pass->abandoned;
    return side->failed || side->scan->first_failed != NULL || (abandoned != NULL && *abandoned);
}

static bool report_rows(SliceStream *stream, GError **error)
{
    const uint64_t rows = stream->unreported;
    stream->rows += rows;
    stream->unreported = 0;
    add_progress(stream->side->scan, rows, 0);
    if (is_abandoned(stream->side))
        return FAIL(error, ERROR_INTERRUPTED, "another query failed");
    if (!stream->throttles_inline)
        return true;
    return throttle_sleep(stream->pool, rows, error);
}

static bool take_row(void *context, const Value *row, GError **error)
{
    SliceStream *stream = context;
    if (!encoder_add(stream->encoder, row, error))
        return false;
    if (++stream->unreported < stream->batch_rows)
        return true;
    return report_rows(stream, error);
}

static const Relation *relation_of(const SideReader *side, const Slice *slice)
{
    return plan_relation(side->scan->pass->plan, side->side, slice->relation);
}

static void log_slice(const SideReader *side, const Slice *slice, int64_t rows, const char *how)
{
    g_info("%s: %s %s, %s: %s %s", side->scan->pass->plan->spec->id, side_name(side->side),
           relation_of(side, slice)->label, slice->label, show_rows(rows).text, how);
}

static void merge_slice(SideReader *side, const Slice *slice, ScanOutput *output, bool resumed)
{
    g_mutex_lock(&side->scan->lock);
    side->result->relation_rows[slice->relation] += output->rows;
    side->result->resumed = side->result->resumed || resumed;
    scan_output_absorb(&side->merged, output);
    g_mutex_unlock(&side->scan->lock);
}

static bool keeps_slices(const SideReader *side)
{
    return side->scan->checkpoint != NULL && !side->slice_set.by_pages;
}

/* Sets `*unthrottled_rows` to the rows that the caller must still sleep for, once it has given up the session. */
static bool read_slice(SideReader *side, Db *db, const Slice *slice, uint64_t *unthrottled_rows, GError **error)
{
    const Scan *scan = side->scan;
    const Relation *relation = relation_of(side, slice);
    const size_t width = pass_width(scan->pass, side->side);
    g_autofree const DbType **types = g_new(const DbType *, width);
    for (size_t i = 0; i < width; i++)
        types[i] = &relation_input(relation, i)->column->type;
    g_autoptr(Sql) sql = scan_query(scan->pass, side->side, relation, slice->range);
    g_auto(ScanOutput) output = scan_output_empty(side->merged.entries->spill);
    g_autoptr(Encoder) encoder = encoder_new(scan->pass, side->side, slice->relation, &output);
    SliceStream stream = {.side = side,
                          .pool = relation->pool,
                          .encoder = encoder,
                          .batch_rows = throttle_batch_rows(relation->pool),
                          .throttles_inline = slice->range->text->len == 0};
    if (!throttle_wait_until_quiet(db, error))
        return false;

    const DbQuery query = {.sql = sql,
                           .width = width,
                           .types = types,
                           .utc_offset = relation->utc_offset,
                           .reads_masked = relation->has_masked_columns,
                           .sink = take_row,
                           .context = &stream};
    const bool has_slot = side->exporter != NULL; /* under a snapshot, the worker took it already */
    if (!has_slot)
        reader_slots_take(scan->budget->readers, db);
    const int64_t started = g_get_monotonic_time();
    const bool whole = db_query(db, &query, error);
    if (!has_slot)
        reader_slots_give(scan->budget->readers, db);
    /* A client library's buffer stays as large as its largest row, until the session is closed. */
    db->broken = db->broken || encoder_met_large_row(encoder);
    if (!whole)
        return false;
    if (!report_rows(&stream, error))
        return false;
    if (!encoder_finish(encoder, error))
        return false;
    if (keeps_slices(side))
        checkpoint_save_slice(scan->checkpoint, slice->name, &output);
    g_autofree char *how = g_strdup_printf("in %.2f s", (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
    log_slice(side, slice, (int64_t)stream.rows, how);
    merge_slice(side, slice, &output, false);
    *unthrottled_rows = stream.throttles_inline ? 0 : stream.rows;
    return true;
}

static bool resume_slice(SideReader *side, const Slice *slice)
{
    if (!keeps_slices(side))
        return false;
    g_auto(ScanOutput) output = scan_output_empty(side->merged.entries->spill);
    if (!checkpoint_load_slice(side->scan->checkpoint, slice->name, &output))
        return false;
    log_slice(side, slice, output.rows, "kept from an earlier run");
    add_progress(side->scan, (uint64_t)output.rows, 0);
    merge_slice(side, slice, &output, true);
    return true;
}

typedef struct {
    SideReader *side;
    const Slice *slice;
    uint64_t unthrottled_rows;
} SliceRead;

static bool read_on_session(Db *db, void *context, GError **error)
{
    SliceRead *slice_read = context;
    return read_slice(slice_read->side, db, slice_read->slice, &slice_read->unthrottled_rows, error);
}

static void fail_slice(const SliceRead *slice_read, GError *error)
{
    SideReader *side = slice_read->side;
    read_error_mark(&error, READ_ROWS, relation_of(side, slice_read->slice)->label);
    g_mutex_lock(&side->scan->lock);
    if (side->error == NULL)
        side->error = g_steal_pointer(&error);
    g_mutex_unlock(&side->scan->lock);
    side->failed = true;
    g_clear_error(&error);
}

static bool has_slices_left(const SideReader *side)
{
    return !is_abandoned(side) && side->next_slice < side->slice_set.slices->len;
}

/* With `db`, the slice is read on that session. Without, it takes one from the pool, and is retried alone. */
static SliceRead read_next_slice(SideReader *side, Db *db)
{
    const size_t next = side->next_slice++;
    SliceRead slice_read = {.side = side};
    if (next >= side->slice_set.slices->len)
        return slice_read;
    slice_read.slice = side->slice_set.slices->pdata[next];
    if (resume_slice(side, slice_read.slice))
        return slice_read;
    GError *error = NULL;
    const bool ok = db != NULL
                        ? read_on_session(db, &slice_read, &error)
                        : db_pool_run(relation_of(side, slice_read.slice)->pool, read_on_session, &slice_read, &error);
    if (!ok)
        fail_slice(&slice_read, error);
    return slice_read;
}

static void throttle_after(const SliceRead *slice_read)
{
    GError *error = NULL;
    if (slice_read->unthrottled_rows > 0 &&
        !throttle_sleep(relation_of(slice_read->side, slice_read->slice)->pool, slice_read->unthrottled_rows, &error))
        fail_slice(slice_read, error);
}

static void read_slices(SideReader *side, Db *db)
{
    while (has_slices_left(side)) {
        const SliceRead slice_read = read_next_slice(side, db);
        throttle_after(&slice_read);
    }
}

/*
 * A helper takes a slot before it claims a slice, and gives up waiting once none is left. Otherwise the exporter, which
 * holds the table's lock, could wait for a helper that waits for a slot.
 */
static void help_read_slices(SideReader *side, Db *db)
{
    ReaderSlots *readers = side->scan->budget->readers;
    while (has_slices_left(side)) {
        if (!reader_slots_take_within(readers, db, SLOT_POLL))
            continue;
        const SliceRead slice_read = read_next_slice(side, db);
        reader_slots_give(readers, db);
        throttle_after(&slice_read);
    }
}

/*
 * The exporter ends its transaction as soon as no slice is left, without waiting for its helpers: behind a pooler, one
 * of them may be waiting for that very server session.
 */
static void read_as_exporter(SideReader *side)
{
    read_slices(side, side->exporter);
    db_end_snapshot(side->exporter);
}

/* A helper that gets no session, or cannot join the snapshot, leaves the slices to the others. */
static void read_as_helper(SideReader *side)
{
    const Relation *relation = plan_relation(side->scan->pass->plan, side->side, 0);
    Db *db = db_pool_try_acquire(relation->pool);
    if (db != NULL && has_slices_left(side)) {
        if (db->dialect->import_snapshot(db, relation->table, side->snapshot, NULL))
            help_read_slices(side, db);
        db_end_snapshot(db);
    }
    db_pool_release(relation->pool, db);
}

static void run_worker(void *context, size_t worker)
{
    SideReader *side = context;
    /* Without SCHED_BATCH, each packet from a server on this host preempts the reader, which slows both. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    if (side->exporter == NULL)
        read_slices(side, NULL);
    else if (worker == 0)
        read_as_exporter(side);
    else
        read_as_helper(side);
}

static bool run_workers(SideReader *side, GError **error)
{
    const size_t workers = MIN((side->scan->budget->limits.jobs + 1) / 2, side->slice_set.slices->len);
    parallel_for(workers, workers, run_worker, side);
    if (side->error == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&side->error));
    return false;
}

/* A snapshot does not outlive its session, so a retry starts from the first page. */
static bool read_under_snapshot(Db *db, void *context, GError **error)
{
    SideReader *side = context;
    const Plan *plan = side->scan->pass->plan;
    Spill *spill = side->merged.entries->spill;
    side->result->relation_rows[0] -= side->merged.rows;
    scan_output_clear(&side->merged);
    side->merged = scan_output_empty(spill);
    side->next_slice = 0;
    side->failed = false;
    g_clear_pointer(&side->snapshot, g_free);
    /* The slot is held as long as the table's lock: every other slot may go to a query that waits for that lock. */
    reader_slots_take(side->scan->budget->readers, db);
    side->exporter = db;
    const DbTable *table = plan_relation(plan, side->side, 0)->table;
    bool ok = db->dialect->export_snapshot(db, table, &side->snapshot, error);
    if (ok)
        ok = run_workers(side, error);
    else
        db_end_snapshot(db);
    side->exporter = NULL;
    reader_slots_give(side->scan->budget->readers, db);
    return ok;
}

static bool read_side(SideReader *side, GError **error)
{
    if (!side->slice_set.by_pages)
        return run_workers(side, error);
    const Plan *plan = side->scan->pass->plan;
    if (db_pool_run(plan_relation(plan, side->side, 0)->pool, read_under_snapshot, side, error))
        return true;
    if (side->snapshot != NULL || !error_is_refusal(*error))
        return false;
    /* This account or server cannot export a snapshot. One query needs none. */
    g_clear_error(error);
    slices_whole(&side->slice_set, plan, side->side);
    return run_workers(side, error);
}

static void fail_side(SideReader *side, GError *error)
{
    SideReader *none = NULL;
    side->error = error;
    atomic_compare_exchange_strong(&side->scan->first_failed, &none, side);
}

static bool is_narrowed(const Pass *pass, Side side)
{
    if (pass->narrow == NULL || pass->plan->relations[side]->len == 0)
        return false;
    const Relation *relation = plan_relation(pass->plan, side, 0);
    g_autoptr(Sql) conditions = sql_new(relation->dialect);
    pass->narrow(pass->context, side, relation, conditions);
    return conditions->text->len > 0 || pass->kind == PASS_OUTSIDE; /* slices are cut within the filter */
}

static void cut_side(void *context, size_t position)
{
    Scan *scan = context;
    SideReader *side = &scan->sides[position];
    GError *error = NULL;
    if (side->result == NULL || is_narrowed(scan->pass, side->side))
        slices_whole(&side->slice_set, scan->pass->plan, side->side);
    else if (!slices_cut(&side->slice_set, scan->budget, scan->pass->plan, side->side, scan->checkpoint, &error))
        fail_side(side, error);
    const KeySample *sample = &scan->pass->plan->sample;
    const uint64_t rows = (uint64_t)side->slice_set.estimated_rows;
    add_progress(scan, 0, sample->divisor != 0 && !sample->in_client ? rows * sample->width / sample->divisor : rows);
}

static void scan_side(void *context, size_t position)
{
    SideReader *side = &((Scan *)context)->sides[position];
    if (side->result == NULL)
        return;
    const int64_t started = g_get_monotonic_time();
    side->merged = scan_output_empty(side->result->output.entries->spill);
    GError *error = NULL;
    if (read_side(side, &error))
        scan_output_absorb(&side->result->output, &side->merged);
    else
        fail_side(side, error);
    side->result->elapsed += g_get_monotonic_time() - started;
}

bool scan_sides(const Pass *pass, SideScan *const scans[SIDES], const Checkpoint *checkpoint, GError **error)
{
    const SideScan *either = scans[SOURCE] != NULL ? scans[SOURCE] : scans[TARGET];
    if (either == NULL)
        return true;
    Scan run = {.pass = pass, .checkpoint = checkpoint, .budget = either->output.entries->spill->budget};
    for (Side side = SOURCE; side < SIDES; side++)
        run.sides[side] = (SideReader){.scan = &run, .side = side, .result = scans[side]};
    parallel_for(SIDES, SIDES, cut_side, &run);
    if (run.sides[SOURCE].slice_set.slices->len + run.sides[TARGET].slice_set.slices->len == SIDES)
        run.checkpoint = NULL; /* with one slice on each side, there is little to resume */
    if (run.first_failed == NULL)
        parallel_for(SIDES, SIDES, scan_side, &run);

    SideReader *first_failed = run.first_failed;
    if (first_failed != NULL)
        g_propagate_error(error, g_steal_pointer(&first_failed->error));
    for (Side side = SOURCE; side < SIDES; side++) {
        slices_clear(&run.sides[side].slice_set);
        scan_output_clear(&run.sides[side].merged);
        g_clear_error(&run.sides[side].error);
        g_free(run.sides[side].snapshot);
    }
    if (first_failed == NULL && pass->abandoned != NULL && *pass->abandoned) /* perhaps between two slices */
        return FAIL(error, ERROR_INTERRUPTED, "another query failed");
    return first_failed == NULL;
}
