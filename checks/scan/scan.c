#include "checks/scan/scan.h"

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
    Reading *reading;
    Slicing slicing;
    atomic_size_t next_slice;
    Harvest gathered; /* the finished slices */
    Db *exporter;     /* holds the snapshot that page ranges are read under */
    char *snapshot;
    GError *error;
    atomic_bool failed;
} SideScan;

struct Scan {
    const Pass *pass;
    const Checkpoint *checkpoint;
    ResourceBudget *engine;
    SideScan sides[SIDES];
    GMutex lock;
    _Atomic(SideScan *) culprit; /* the side that failed first, upon which the other gives up */
};

typedef struct {
    SideScan *side;
    DbPool *connection;
    Encoder *encoder;
    uint64_t stride;
    uint64_t unreported;
    uint64_t rows;
    bool rests; /* as the rows come, since there is no next slice to rest before */
} Stream;

Reading reading_empty(const Plan *plan, Side side, Spill *spill)
{
    return (Reading){.harvest = harvest_empty(spill), .relation_rows = g_new0(int64_t, plan->relations[side]->len)};
}

void reading_clear(Reading *reading)
{
    harvest_clear(&reading->harvest);
    g_clear_pointer(&reading->relation_rows, g_free);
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
    return relation_select(relation, list, conditions);
}

static void add_progress(const Scan *scan, uint64_t read, uint64_t expected)
{
    Progress *progress = scan->pass->plan->request.progress;
    if (progress != NULL && scan->pass->kind == PASS_SURVEY) {
        progress->rows_read += read;
        progress->rows_expected += expected;
    }
}

static bool is_abandoned(const SideScan *side)
{
    return side->failed || side->scan->culprit != NULL;
}

static bool report_rows(Stream *stream, GError **error)
{
    const uint64_t rows = stream->unreported;
    stream->rows += rows;
    stream->unreported = 0;
    add_progress(stream->side->scan, rows, 0);
    if (is_abandoned(stream->side))
        return FAIL(error, ERROR_INTERRUPTED, "another query failed");
    return !stream->rests || pace_rest(stream->connection, rows, error);
}

static bool take_row(void *context, const Value *row, GError **error)
{
    Stream *stream = context;
    return encoder_add(stream->encoder, row, error) &&
           (++stream->unreported < stream->stride || report_rows(stream, error));
}

static const Relation *relation_of(const SideScan *side, const Slice *slice)
{
    return plan_relation(side->scan->pass->plan, side->side, slice->relation);
}

static void log_slice(const SideScan *side, const Slice *slice, int64_t rows, const char *how)
{
    g_info("%s: %s %s, %s: %s %s", side->scan->pass->plan->spec->id, side_name(side->side),
           relation_of(side, slice)->label, slice->label, show_rows(rows).text, how);
}

static void gather(SideScan *side, const Slice *slice, Harvest *harvest, bool resumed)
{
    g_mutex_lock(&side->scan->lock);
    side->reading->relation_rows[slice->relation] += harvest->rows;
    side->reading->resumed = side->reading->resumed || resumed;
    harvest_absorb(&side->gathered, harvest);
    g_mutex_unlock(&side->scan->lock);
}

static bool keeps_slices(const SideScan *side)
{
    return side->scan->checkpoint != NULL && !side->slicing.by_pages;
}

/* Sets `*owed` to the rows that have not yet been rested for. */
static bool read_slice(SideScan *side, Db *db, const Slice *slice, uint64_t *owed, GError **error)
{
    const Scan *scan = side->scan;
    const Relation *relation = relation_of(side, slice);
    const size_t width = pass_width(scan->pass, side->side);
    g_autofree const DbType **types = g_new(const DbType *, width);
    for (size_t i = 0; i < width; i++)
        types[i] = &relation_input(relation, i)->column->type;
    g_autoptr(Sql) sql = scan_query(scan->pass, side->side, relation, slice->range);
    g_auto(Harvest) harvest = harvest_empty(side->gathered.entries->spill);
    g_autoptr(Encoder) encoder = encoder_new(scan->pass, side->side, slice->relation, &harvest);
    Stream stream = {side, relation->connection,        encoder, pace_stride(relation->connection), 0,
                     0,    slice->range->text->len == 0};
    if (!pace_wait_until_quiet(db, error))
        return false;

    const bool has_slot = side->exporter != NULL;
    if (!has_slot)
        slots_take(&scan->engine->readers);
    const int64_t started = g_get_monotonic_time();
    const bool whole = db_query(db, &(DbQuery){sql, width, types, relation->utc_offset, take_row, &stream}, error);
    if (!has_slot)
        slots_give(&scan->engine->readers);
    if (!whole || !report_rows(&stream, error) || !encoder_finish(encoder, error))
        return false;
    if (keeps_slices(side))
        checkpoint_save_slice(scan->checkpoint, slice->name, &harvest);
    g_autofree char *how = g_strdup_printf("in %.2f s", (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
    log_slice(side, slice, (int64_t)stream.rows, how);
    gather(side, slice, &harvest, false);
    *owed = stream.rests ? 0 : stream.rows;
    return true;
}

static bool resume_slice(SideScan *side, const Slice *slice)
{
    if (!keeps_slices(side))
        return false;
    g_auto(Harvest) harvest = harvest_empty(side->gathered.entries->spill);
    if (!checkpoint_load_slice(side->scan->checkpoint, slice->name, &harvest))
        return false;
    log_slice(side, slice, harvest.rows, "kept from an earlier run");
    add_progress(side->scan, (uint64_t)harvest.rows, 0);
    gather(side, slice, &harvest, true);
    return true;
}

typedef struct {
    SideScan *side;
    const Slice *slice;
    uint64_t owed;
} Attempt;

static bool attempt_slice(Db *db, void *context, GError **error)
{
    Attempt *attempt = context;
    return read_slice(attempt->side, db, attempt->slice, &attempt->owed, error);
}

static void fail_attempt(const Attempt *attempt, GError *error)
{
    SideScan *side = attempt->side;
    g_prefix_error(&error, "reading %s: ", relation_of(side, attempt->slice)->label);
    g_mutex_lock(&side->scan->lock);
    if (side->error == NULL)
        side->error = g_steal_pointer(&error);
    g_mutex_unlock(&side->scan->lock);
    side->failed = true;
    g_clear_error(&error);
}

static bool has_slices_left(const SideScan *side)
{
    return !is_abandoned(side) && side->next_slice < side->slicing.slices->len;
}

/* With `db`, the slice is read on that session. Without, it takes one from the pool, and is retried alone. */
static Attempt read_next_slice(SideScan *side, Db *db)
{
    const size_t next = side->next_slice++;
    if (next >= side->slicing.slices->len || resume_slice(side, side->slicing.slices->pdata[next]))
        return (Attempt){side, NULL, 0};
    Attempt attempt = {side, side->slicing.slices->pdata[next], 0};
    GError *error = NULL;
    if (!(db != NULL ? attempt_slice(db, &attempt, &error)
                     : db_pool_run(relation_of(side, attempt.slice)->connection, attempt_slice, &attempt, &error)))
        fail_attempt(&attempt, error);
    return attempt;
}

static void rest_after(const Attempt *attempt)
{
    GError *error = NULL;
    if (attempt->owed > 0 && !pace_rest(relation_of(attempt->side, attempt->slice)->connection, attempt->owed, &error))
        fail_attempt(attempt, error);
}

static void read_slices(SideScan *side, Db *db)
{
    while (has_slices_left(side)) {
        const Attempt attempt = read_next_slice(side, db);
        rest_after(&attempt);
    }
}

/* The slot comes before the slice, so that the exporter never waits for a helper that waits for a slot. */
static void help_read_slices(SideScan *side, Db *db)
{
    Slots *readers = &side->scan->engine->readers;
    while (has_slices_left(side)) {
        if (!slots_take_within(readers, SLOT_POLL))
            continue;
        const Attempt attempt = read_next_slice(side, db);
        slots_give(readers);
        rest_after(&attempt);
    }
}

static void end_snapshot(Db *db)
{
    if (!db->broken && !db_execute(db, "ROLLBACK", NULL))
        db->broken = true;
}

/* A helper that gets no session, or cannot join the snapshot, leaves the slices to the others. */
static void work(void *context, size_t worker)
{
    SideScan *side = context;
    /* Otherwise each packet from a server on this host preempts it, and both spend their time switching. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    if (side->exporter == NULL || worker == 0) {
        read_slices(side, side->exporter);
        return;
    }
    const Relation *relation = plan_relation(side->scan->pass->plan, side->side, 0);
    Db *db = db_pool_try_acquire(relation->connection);
    if (db == NULL)
        return;
    if (db->dialect->import_snapshot(db, relation->table, side->snapshot, NULL))
        help_read_slices(side, db);
    end_snapshot(db);
    db_pool_release(relation->connection, db);
}

static bool run_workers(SideScan *side, GError **error)
{
    const size_t workers = MIN((side->scan->engine->limits.jobs + 1) / 2, side->slicing.slices->len);
    parallel_for(workers, workers, work, side);
    if (side->error == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&side->error));
    return false;
}

/* A snapshot does not outlive its session, so a retry starts from the first page. */
static bool read_under_snapshot(Db *db, void *context, GError **error)
{
    SideScan *side = context;
    const Plan *plan = side->scan->pass->plan;
    Spill *spill = side->gathered.entries->spill;
    side->reading->relation_rows[0] -= side->gathered.rows;
    harvest_clear(&side->gathered);
    side->gathered = harvest_empty(spill);
    side->next_slice = 0;
    side->failed = false;
    g_clear_pointer(&side->snapshot, g_free);
    /* Held as long as the table's lock, since every other slot may go to a query that is stuck behind that lock. */
    slots_take(&side->scan->engine->readers);
    side->exporter = db;
    const DbTable *table = plan_relation(plan, side->side, 0)->table;
    const bool ok = db->dialect->export_snapshot(db, table, &side->snapshot, error) && run_workers(side, error);
    side->exporter = NULL;
    end_snapshot(db);
    slots_give(&side->scan->engine->readers);
    return ok;
}

static bool read_side(SideScan *side, GError **error)
{
    if (!side->slicing.by_pages)
        return run_workers(side, error);
    const Plan *plan = side->scan->pass->plan;
    if (db_pool_run(plan_relation(plan, side->side, 0)->connection, read_under_snapshot, side, error))
        return true;
    if (side->snapshot != NULL || !error_is_refusal(*error))
        return false;
    /* This account or server cannot export a snapshot. One query needs none. */
    g_clear_error(error);
    slicing_whole(&side->slicing, plan, side->side);
    return run_workers(side, error);
}

static void blame(SideScan *side, GError *error)
{
    SideScan *none = NULL;
    side->error = error;
    atomic_compare_exchange_strong(&side->scan->culprit, &none, side);
}

static void cut_side(void *context, size_t position)
{
    Scan *scan = context;
    SideScan *side = &scan->sides[position];
    GError *error = NULL;
    if (side->reading == NULL || scan->pass->narrow != NULL)
        slicing_whole(&side->slicing, scan->pass->plan, side->side);
    else if (!slicing_cut(&side->slicing, scan->engine, scan->pass->plan, side->side, scan->checkpoint, &error))
        blame(side, error);
    const Sample *sample = &scan->pass->plan->sample;
    const uint64_t rows = (uint64_t)side->slicing.estimated_rows;
    add_progress(scan, 0, sample->divisor != 0 && !sample->in_client ? rows * sample->width / sample->divisor : rows);
}

static void scan_side(void *context, size_t position)
{
    SideScan *side = &((Scan *)context)->sides[position];
    if (side->reading == NULL)
        return;
    const int64_t started = g_get_monotonic_time();
    side->gathered = harvest_empty(side->reading->harvest.entries->spill);
    GError *error = NULL;
    if (read_side(side, &error))
        harvest_absorb(&side->reading->harvest, &side->gathered);
    else
        blame(side, error);
    side->reading->elapsed += g_get_monotonic_time() - started;
}

bool scan(const Pass *pass, Reading *const readings[SIDES], const Checkpoint *checkpoint, GError **error)
{
    const Reading *either = readings[SOURCE] != NULL ? readings[SOURCE] : readings[TARGET];
    if (either == NULL)
        return true;
    Scan run = {.pass = pass, .checkpoint = checkpoint, .engine = either->harvest.entries->spill->engine};
    for (Side side = SOURCE; side < SIDES; side++)
        run.sides[side] = (SideScan){.scan = &run, .side = side, .reading = readings[side]};
    parallel_for(SIDES, SIDES, cut_side, &run);
    if (run.sides[SOURCE].slicing.slices->len + run.sides[TARGET].slicing.slices->len == SIDES)
        run.checkpoint = NULL; /* two queries side by side leave nothing worth keeping */
    if (run.culprit == NULL)
        parallel_for(SIDES, SIDES, scan_side, &run);

    SideScan *culprit = run.culprit;
    if (culprit != NULL)
        g_propagate_error(error, g_steal_pointer(&culprit->error));
    for (Side side = SOURCE; side < SIDES; side++) {
        slicing_clear(&run.sides[side].slicing);
        harvest_clear(&run.sides[side].gathered);
        g_clear_error(&run.sides[side].error);
        g_free(run.sides[side].snapshot);
    }
    return culprit == NULL;
}
