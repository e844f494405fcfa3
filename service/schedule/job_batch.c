/*
 * `jobs` threads take the jobs in order. One more watches them, so that a table whose checks hang holds up no other.
 * Under `tick`, once one table or one source has kept all the threads for a poll, it takes the jobs of the others.
 * Under `run`, which must keep to `jobs`, it sends the pages of the jobs that have ended.
 */
#include "service/schedule/job_batch.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "common/parallel.h"
#include "common/work_owner.h"
#include "service/alerts/alerts.h"

static void clear_job(void *job)
{
    g_clear_pointer(&((Job *)job)->result, result_free);
}

GArray *jobs_new(void)
{
    GArray *jobs = g_array_new(false, false, sizeof(Job));
    g_array_set_clear_func(jobs, clear_job);
    return jobs;
}

/* Late syncs are a priority of their own: they take no time to report, and one message should have them all. */
static int priority_of(const Job *job)
{
    return job->seems_late ? G_MININT : job->table->priority;
}

static int compare_jobs(const void *a, const void *b)
{
    const Job *first = a;
    const Job *second = b;
    if (first->recheck != second->recheck)
        return first->recheck - second->recheck;
    if (priority_of(first) != priority_of(second))
        return priority_of(first) < priority_of(second) ? -1 : 1;
    return (first->partition.wall > second->partition.wall) - (first->partition.wall < second->partition.wall);
}

void jobs_sort(GArray *jobs)
{
    g_array_sort(jobs, compare_jobs);
}

typedef enum { JOB_WAITING, JOB_RUNNING, JOB_ENDED } JobStage;

struct JobBatch {
    Checker *checker;
    GArray *jobs;
    guint threads;
    ProgressBar *progress_bar;
    GMutex mutex;
    GCond all_ended;
    JobStage *stages;   /* by job */
    guint next;         /* no job before it is waiting */
    int64_t last_begun; /* when a job last began, other than on the watching thread */
    GHashTable *left;   /* from a priority to the number of its jobs that have not ended */
    guint ended;
    bool has_compared;
    GError *failure;
};

static Job *job_at(const JobBatch *batch, guint index)
{
    return &g_array_index(batch->jobs, Job, index);
}

static guint count_left(JobBatch *batch, const Job *job, int change)
{
    void *priority = GINT_TO_POINTER(priority_of(job));
    int left = GPOINTER_TO_INT(g_hash_table_lookup(batch->left, priority)) + change;
    g_hash_table_insert(batch->left, priority, GINT_TO_POINTER(left));
    return (guint)left;
}

/* Takes `failure`, and keeps it if it is the first. */
static void note_failure(JobBatch *batch, GError *failure)
{
    g_mutex_lock(&batch->mutex);
    if (!batch->failure)
        batch->failure = g_steal_pointer(&failure);
    g_mutex_unlock(&batch->mutex);
    g_clear_error(&failure);
}

static bool has_failed(JobBatch *batch)
{
    g_mutex_lock(&batch->mutex);
    const bool failed = batch->failure != NULL;
    g_mutex_unlock(&batch->mutex);
    return failed;
}

static void deliver(JobBatch *batch)
{
    const Checker *checker = batch->checker;
    GError *failure = NULL;
    if (interrupt_requested() || has_failed(batch))
        return;
    if (!alerts_deliver(checker->config, checker->store, checker->options.only_if_due ? DELIVER_DUE : DELIVER_PAGES,
                        &failure))
        note_failure(batch, failure);
}

static void perform_one(JobBatch *batch, guint index)
{
    Checker *checker = batch->checker;
    const bool is_tick = checker->options.only_if_due;
    Job *job = job_at(batch, index);
    GError *failure = NULL;
    const bool wanted = !job->result && !interrupt_requested() && !has_failed(batch);
    work_owner_set(is_tick ? job->table : NULL);
    if (wanted &&
        !job_perform(checker, job, progress_bar_begin(batch->progress_bar, index, job->table->spec.id), &failure))
        note_failure(batch, failure);
    work_owner_set(NULL);
    progress_bar_end(batch->progress_bar, index);

    g_mutex_lock(&batch->mutex);
    batch->stages[index] = JOB_ENDED;
    batch->has_compared = batch->has_compared || job->compared;
    const bool ends_batch = ++batch->ended == batch->jobs->len;
    const bool ends_priority = count_left(batch, job, -1) == 0;
    if (ends_batch)
        g_cond_signal(&batch->all_ended);
    g_mutex_unlock(&batch->mutex);
    const bool ends_run = ends_batch && !is_tick; /* which then delivers everything */
    if (ends_priority && !ends_run)
        deliver(batch);
}

static bool begin_next(JobBatch *batch, guint *index)
{
    g_mutex_lock(&batch->mutex);
    while (batch->next < batch->jobs->len && batch->stages[batch->next] != JOB_WAITING)
        batch->next++;
    *index = batch->next;
    const bool found = *index < batch->jobs->len;
    if (found) {
        batch->stages[*index] = JOB_RUNNING;
        batch->last_begun = g_get_monotonic_time();
    }
    g_mutex_unlock(&batch->mutex);
    return found;
}

/* The caller holds the mutex, here and in shared_by_running(). */
static bool is_stalled(const JobBatch *batch)
{
    return g_get_monotonic_time() - batch->last_begun >= batch->checker->config->tick.poll;
}

/* What all running jobs have in common; each is NULL if they differ in it. */
typedef struct {
    const TableConfig *table;
    const DbPool *source;
} SharedByRunning;

static const DbPool *source_of(const Job *job)
{
    return job->table->spec.sources->pdata[0];
}

static SharedByRunning shared_by_running(const JobBatch *batch)
{
    SharedByRunning shared = {0};
    bool is_first = true;
    for (guint i = 0; i < batch->jobs->len; i++) {
        if (batch->stages[i] != JOB_RUNNING)
            continue;
        const Job *job = job_at(batch, i);
        const DbPool *source = source_of(job);
        shared.table = is_first || shared.table == job->table ? job->table : NULL;
        shared.source = is_first || shared.source == source ? source : NULL;
        is_first = false;
    }
    return shared;
}

static bool begin_past_stall(JobBatch *batch, guint *index)
{
    bool found = false;
    g_mutex_lock(&batch->mutex);
    const SharedByRunning stalled = is_stalled(batch) ? shared_by_running(batch) : (SharedByRunning){0};
    for (guint i = batch->next; stalled.source && i < batch->jobs->len && !found; i++) {
        const Job *job = job_at(batch, i);
        const bool is_clear = stalled.table ? job->table != stalled.table : source_of(job) != stalled.source;
        found = is_clear && batch->stages[i] == JOB_WAITING;
        *index = i;
    }
    if (found)
        batch->stages[*index] = JOB_RUNNING;
    g_mutex_unlock(&batch->mutex);
    return found;
}

/* Waits for a poll's length, or until every job has ended. Returns how many have. */
static guint wait_for_poll(JobBatch *batch)
{
    const int64_t until = g_get_monotonic_time() + batch->checker->config->tick.poll;
    g_mutex_lock(&batch->mutex);
    for (bool in_time = true; batch->ended < batch->jobs->len && in_time;)
        in_time = g_cond_wait_until(&batch->all_ended, &batch->mutex, until);
    const guint ended = batch->ended;
    g_mutex_unlock(&batch->mutex);
    return ended;
}

static void watch(JobBatch *batch)
{
    const bool is_tick = batch->checker->options.only_if_due;
    for (guint ended = 0, before = 0; (ended = wait_for_poll(batch)) < batch->jobs->len; before = ended) {
        for (guint index = 0; is_tick && begin_past_stall(batch, &index);)
            perform_one(batch, index);
        if (!is_tick && ended > before)
            deliver(batch);
    }
}

static void run_thread(void *context, size_t thread)
{
    JobBatch *batch = context;
    if (thread == batch->threads) {
        watch(batch);
        return;
    }
    for (guint index = 0; begin_next(batch, &index);)
        perform_one(batch, index);
}

static void mark_older_jobs(GArray *jobs)
{
    g_autoptr(GHashTable) newest = g_hash_table_new(NULL, NULL); /* from a TableConfig to a Job */
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        const Job *known = g_hash_table_lookup(newest, job->table);
        const bool has_begun =
            partition_start(job->partition, job->table->spec.timezone) * G_USEC_PER_SEC <= clock_now();
        if (has_begun && (!known || known->partition.wall < job->partition.wall))
            g_hash_table_insert(newest, (void *)job->table, job);
    }
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        const Job *known = g_hash_table_lookup(newest, job->table);
        job->has_later = known && job->partition.wall < known->partition.wall;
    }
}

JobBatch *job_batch_new(Checker *checker, GArray *jobs)
{
    JobBatch *batch = g_new(JobBatch, 1);
    *batch = (JobBatch){.checker = checker,
                        .jobs = jobs,
                        .threads = MIN(checker->config->limits.jobs, jobs->len),
                        .stages = g_new0(JobStage, jobs->len),
                        .last_begun = g_get_monotonic_time(),
                        .left = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < jobs->len; i++)
        count_left(batch, job_at(batch, i), 1);
    mark_older_jobs(jobs);
    return batch;
}

void job_batch_free(JobBatch *batch)
{
    g_hash_table_unref(batch->left);
    g_free(batch->stages);
    g_cond_clear(&batch->all_ended);
    g_mutex_clear(&batch->mutex);
    g_free(batch);
}

bool job_batch_perform(JobBatch *batch, GError **error)
{
    const size_t threads = batch->threads + (batch->jobs->len > 1 ? 1 : 0);
    batch->progress_bar = progress_bar_new(batch->jobs->len);
    parallel_for(threads, threads, run_thread, batch);
    g_clear_pointer(&batch->progress_bar, progress_bar_free);
    if (!batch->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&batch->failure));
    return false;
}

/*
 * A batch that only looks at partitions which are not ready keeps them to its end. Otherwise each poll could start
 * another such batch, and the tick would never end.
 */
void job_batch_list_held(JobBatch *batch, GHashTable *names, GHashTable *tables)
{
    g_mutex_lock(&batch->mutex);
    const bool lets_go = batch->has_compared || is_stalled(batch);
    for (guint i = 0; i < batch->jobs->len; i++) {
        const bool ended = batch->stages[i] == JOB_ENDED;
        if (!ended || !lets_go)
            g_hash_table_add(names, job_name(job_at(batch, i)));
        if (!ended)
            g_hash_table_add(tables, (void *)job_at(batch, i)->table);
    }
    g_mutex_unlock(&batch->mutex);
}

bool jobs_perform(Checker *checker, GArray *jobs, GError **error)
{
    g_autoptr(JobBatch) batch = job_batch_new(checker, jobs);
    return job_batch_perform(batch, error);
}
