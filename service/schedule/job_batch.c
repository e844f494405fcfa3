#include "service/schedule/job_batch.h"

#include "common/interrupt.h"
#include "common/parallel.h"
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

static int compare_jobs(const void *a, const void *b)
{
    const Job *first = a;
    const Job *second = b;
    if (first->table->priority != second->table->priority)
        return first->table->priority - second->table->priority;
    return (first->partition.wall > second->partition.wall) - (first->partition.wall < second->partition.wall);
}

void jobs_sort(GArray *jobs)
{
    g_array_sort(jobs, compare_jobs);
}

typedef struct {
    Checker *checker;
    GArray *jobs;
    ProgressBar *progress_bar;
    GMutex mutex;
    GHashTable *left; /* from a priority to the number of its jobs that have not ended */
    guint ended;
    GError *failure;
} JobBatch;

static guint count_left(JobBatch *batch, const Job *job, int change)
{
    void *priority = GINT_TO_POINTER(job->table->priority);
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

static void perform_one(void *context, size_t index)
{
    JobBatch *batch = context;
    Checker *checker = batch->checker;
    Job *job = &g_array_index(batch->jobs, Job, index);
    GError *failure = NULL;
    const bool wanted = !job->result && !interrupt_requested() && !has_failed(batch);
    if (wanted &&
        !job_perform(checker, job, progress_bar_begin(batch->progress_bar, index, job->table->spec.id), &failure))
        note_failure(batch, g_steal_pointer(&failure));
    progress_bar_end(batch->progress_bar, index);

    DeliveryMode mode = checker->options.only_if_due ? DELIVER_DUE : DELIVER_PAGES;
    g_mutex_lock(&batch->mutex);
    bool ends_run = ++batch->ended == batch->jobs->len && mode == DELIVER_PAGES; /* which then delivers everything */
    bool ends_priority = count_left(batch, job, -1) == 0;
    g_mutex_unlock(&batch->mutex);
    if (!ends_priority || ends_run || interrupt_requested() || has_failed(batch))
        return;
    if (!alerts_deliver(checker->config, checker->store, mode, &failure))
        note_failure(batch, failure);
}

bool jobs_perform(Checker *checker, GArray *jobs, GError **error)
{
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    g_autoptr(ProgressBar) progress_bar = progress_bar_new(jobs->len);
    JobBatch batch = {.checker = checker, .jobs = jobs, .progress_bar = progress_bar, .left = left};
    g_mutex_init(&batch.mutex);
    for (guint i = 0; i < jobs->len; i++)
        count_left(&batch, &g_array_index(jobs, Job, i), 1);
    parallel_for(jobs->len, checker->config->limits.jobs, perform_one, &batch);
    g_mutex_clear(&batch.mutex);
    if (batch.failure)
        g_propagate_error(error, batch.failure);
    return !batch.failure;
}
