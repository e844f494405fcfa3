/*
 * Row values go first, then whole checks, then what the other tables hold of them, each in short transactions.
 * Row values are the bulk, and no other host writes them, so they go without the write lock.
 *
 * Deleting cannot be undone, and a clock that has jumped ahead looks just like a long downtime. So after a gap of more
 * than MAX_GAP, ages are measured from before the gap, until the new time has held for CONFIRM_AFTER.
 */
#include "service/history/retention.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "service/history/action_log.h"
#include "service/history/incidents.h"
#include "service/history/outbox.h"
#include "service/history/periodic_tasks.h"
#include "service/history/results.h"
#include "service/history/silences.h"
#include "service/history/waivers.h"

#define TASK "retention"
#define TIME_LIMIT (20 * G_TIME_SPAN_SECOND)
#define MAX_GAP (21 * G_TIME_SPAN_DAY)
#define CONFIRM_AFTER (12 * G_TIME_SPAN_HOUR)

/* A transaction ends at so many checks, or once it has deleted so many differences. */
enum { BATCH = 200, BATCH_DIFFERENCES = 100000 };

/*
 * `select` gives a batch of check ids, with their DIFFERENCE_LINES. Each of `steps` takes one id, which `select` then
 * no longer gives.
 */
typedef struct {
    Rows *(*select)(Store *store, int64_t before, GError **error);
    const char *const *steps;
    bool needs_lock; /* what `select` gives may come back into use */
} PruneRule;

static Rows *select_with_row_values(Store *store, int64_t before, GError **error)
{
    return store_query(store,
                       "SELECT c.id, " DIFFERENCE_LINES " FROM checks c"
                       " WHERE values_pruned = 0 AND started_at < ? ORDER BY started_at LIMIT ?",
                       ARGS(arg_time(before), arg_int(BATCH)), error);
}

/* Notes of a check that has lines in `table` that they are gone. */
#define ADD_PRUNED_NOTE(table, what)                                                                                   \
    "INSERT INTO remarks (check_id, kind, ordinal, message) SELECT c.id, 'note',"                                      \
    " (SELECT COALESCE(MAX(ordinal), 0) + 1 FROM remarks WHERE check_id = c.id),"                                      \
    " '" what " are no longer kept: see retention.row_values'"                                                         \
    " FROM checks c WHERE c.id = ? AND EXISTS (SELECT 1 FROM " table " WHERE check_id = c.id)"

static const char note_pruned_differences[] = ADD_PRUNED_NOTE("differences", "its differing rows and groups");
static const char note_pruned_keys[] = ADD_PRUNED_NOTE("rule_keys", "the keys of the rows that broke its rules");

static const PruneRule row_values = {
    .select = select_with_row_values,
    .steps =
        (const char *const[]){
            note_pruned_differences,
            "DELETE FROM differences WHERE check_id = ?",
            note_pruned_keys,
            "DELETE FROM rule_keys WHERE check_id = ?",
            "DELETE FROM metrics WHERE check_id = ? AND holds_row_value = 1",
            "UPDATE checks SET values_pruned = 1 WHERE id = ?",
            NULL,
        },
};

/*
 * A row of `partitions` is kept while it has work pending or an open incident, is its table's newest, or has a recent
 * sync, check or acceptance. This takes the time three times.
 */
#define IS_KEPT                                                                                                        \
    " (p.due_at IS NOT NULL OR p.unpublished = 1 OR (p.sync_seen_at IS NOT NULL AND p.sync_seen_at >= ?)"              \
    " OR EXISTS (SELECT 1 FROM checks l WHERE l.id = p.check_id AND l.started_at >= ?)"                                \
    " OR EXISTS (SELECT 1 FROM acceptances a WHERE a.id = p.acceptance_id AND a.accepted_at >= ?)"                     \
    " OR EXISTS (SELECT 1 FROM watched_tables w WHERE w.table_id = p.table_id"                                         \
    "  AND w.newest_partition = p.partition_id)"                                                                       \
    " OR EXISTS (SELECT 1 FROM incidents i WHERE i.kind = 'table' AND i.subject = p.table_id"                          \
    "  AND i.partition_id = p.partition_id AND i.closed_at IS NULL))"

/* A partition that is kept needs its latest check, its verdict, its record, and the check that was accepted. */
static Rows *select_unneeded(Store *store, int64_t before, GError **error)
{
    static const char sql[] =
        "SELECT c.id, 0 FROM checks c WHERE c.values_pruned = 1 AND c.started_at < ? AND NOT EXISTS"
        " (SELECT 1 FROM partitions p WHERE p.table_id = c.table_id AND p.partition_id = c.partition_id"
        "  AND c.id IN (p.check_id, p.verdict_id, p.record_id,"
        "   (SELECT check_id FROM acceptances WHERE id = COALESCE(p.acceptance_id, p.suspended_acceptance_id)))"
        "  AND" IS_KEPT ") ORDER BY c.started_at LIMIT ?";
    const Arg time = arg_time(before);
    return store_query(store, sql, ARGS(time, time, time, time, arg_int(BATCH)), error);
}

/* The delete cascades to a check's details, and to its row of `partitions` if it was the latest. */
static const PruneRule checks = {
    .select = select_unneeded,
    .steps = (const char *const[]){"DELETE FROM checks WHERE id = ?", NULL},
    .needs_lock = true,
};

typedef struct {
    const PruneRule *rule;
    int64_t age_from; /* the time at which ages are measured */
    int64_t before;
    int64_t stop_at; /* on the monotonic clock */
    bool more;       /* the last batch was a full one */
} PruneProgress;

static bool prune_batch(Store *store, void *context, GError **error)
{
    PruneProgress *progress = context;
    if (progress->rule->needs_lock && !store_lock(store, error))
        return false;
    g_autoptr(Rows) ids = progress->rule->select(store, progress->before, error);
    if (!ids)
        return false;
    size_t done = 0;
    for (int64_t lines = 0; done < ids->count && lines < BATCH_DIFFERENCES; done++) {
        for (const char *const *step = progress->rule->steps; *step; step++)
            if (!store_run(store, *step, ARGS(arg_int(rows_int(ids, done, 0))), error))
                return false;
        lines += rows_int(ids, done, 1);
    }
    progress->more = ids->count == BATCH || done < ids->count;
    return true;
}

/* The pause lets another process that waits for SQLite's lock have it. */
static bool prune_in_batches(Store *store, PruneProgress *progress, const PruneRule *rule, GTimeSpan age,
                             GError **error)
{
    progress->rule = rule;
    progress->before = MAX(progress->age_from - age, 1);
    do {
        int64_t started = g_get_monotonic_time();
        if (!store_transact_unlocked(store, prune_batch, progress, error))
            return false;
        if (progress->more)
            g_usleep((gulong)(g_get_monotonic_time() - started) / 2);
    } while (progress->more && g_get_monotonic_time() < progress->stop_at && !interrupt_requested());
    return true;
}

/* Those that were signalled, accepted or asked for but never checked, so that no delete cascades to them. */
static bool prune_unchecked_partitions(Store *store, int64_t before, GError **error)
{
    const Arg time = arg_time(before);
    return store_run(store,
                     "DELETE FROM partitions AS p WHERE p.check_id IS NULL"
                     " AND (p.sync_id IS NOT NULL OR p.acceptance_id IS NOT NULL OR p.requested_at IS NOT NULL)"
                     " AND NOT" IS_KEPT,
                     ARGS(time, time, time), error);
}

#define OF_NO_PARTITION(table)                                                                                         \
    " NOT EXISTS (SELECT 1 FROM partitions p WHERE p.table_id = " table ".table_id"                                    \
    " AND p.partition_id = " table ".partition_id)"

static bool prune_other_tables(Store *store, void *context, GError **error)
{
    static const char *const statements[] = {
        "DELETE FROM syncs WHERE signalled_at < ? AND" OF_NO_PARTITION("syncs"),
        "DELETE FROM acceptances WHERE accepted_at < ? AND" OF_NO_PARTITION("acceptances"),
        "DELETE FROM discarded_checks WHERE started_at < ?",
        "DELETE FROM runs WHERE started_at < ? AND NOT EXISTS (SELECT 1 FROM checks WHERE run_id = runs.id)"
        " AND id NOT IN (SELECT run_id FROM discarded_checks)",
    };
    const PruneProgress *progress = context;
    if (!prune_unchecked_partitions(store, progress->before, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        if (!store_run(store, statements[i], ARGS(arg_time(progress->before)), error))
            return false;
    if (!action_log_prune(store, progress->before, error))
        return false;
    if (!outbox_prune(store, progress->before, error))
        return false;
    if (!incidents_prune(store, progress->before, error))
        return false;
    if (!waivers_prune(store, progress->before, error))
        return false;
    return silences_prune(store, progress->before, error);
}

/* Now, unless the history shows no run or pruning for MAX_GAP before it. Then the last one; 0 if there is none. */
static bool find_trusted_time(Store *store, int64_t last_pruned_at, int64_t *trusted, GError **error)
{
    const int64_t now = clock_now();
    const int64_t confirmed_before = now - CONFIRM_AFTER;
    g_autoptr(Rows) rows = store_query(store, "SELECT MAX(started_at) FROM runs WHERE started_at < ?",
                                       ARGS(arg_time(confirmed_before)), error);
    if (!rows)
        return false;
    const int64_t last_active = MAX(rows_time(rows, 0, 0), last_pruned_at < confirmed_before ? last_pruned_at : 0);
    *trusted = now - last_active <= MAX_GAP ? now : last_active;
    return true;
}

/* Row values cannot outlive their check. */
static GTimeSpan row_values_age(const RetentionSettings *keep)
{
    return keep->row_values && keep->metrics ? MIN(keep->row_values, keep->metrics)
                                             : MAX(keep->row_values, keep->metrics);
}

/* A step that leaves a backlog ends the call, and the task stays due. */
static bool prune(const RetentionSettings *keep, Store *store, int64_t last_pruned_at, GError **error)
{
    PruneProgress progress = {.stop_at = g_get_monotonic_time() + TIME_LIMIT};
    if (!find_trusted_time(store, last_pruned_at, &progress.age_from, error))
        return false;
    if (!prune_in_batches(store, &progress, &row_values, row_values_age(keep), error))
        return false;
    if (!waivers_prune_keys(store, progress.before, error))
        return false;
    if (keep->metrics && !progress.more && !prune_in_batches(store, &progress, &checks, keep->metrics, error))
        return false;
    if (progress.more)
        return true;
    if (keep->metrics && !store_transact(store, prune_other_tables, &progress, error))
        return false;
    return periodic_task_mark_done(store, TASK, error);
}

bool retention_apply(const Config *config, Store *store, GError **error)
{
    if (!config->retention.row_values && !config->retention.metrics)
        return true;
    Partition today = partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, config->timezone);
    PeriodicTask task;
    if (!periodic_task_claim(store, TASK, partition_start(today, config->timezone) * G_USEC_PER_SEC, &task, error))
        return false;
    if (!task.taken)
        return true;
    bool pruned = prune(&config->retention, store, task.done_at, error);
    store_release(store, TASK);
    return pruned;
}
