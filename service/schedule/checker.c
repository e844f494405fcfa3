#include "service/schedule/checker.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "common/parallel.h"
#include "common/progress_bar.h"
#include "service/alerts/alerts.h"
#include "service/history/runs.h"

Checker *checker_open(const Config *config, const CheckOptions *options, const char *request, GError **error)
{
    Store *store = store_open(config->history, error);
    if (!store)
        return NULL;
    Checker *checker = g_new0(Checker, 1);
    checker->config = config;
    checker->options = *options;
    checker->command = request ? "run" : "tick";
    checker->started_at = clock_now();
    checker->store = store;
    checker->signals = signals_new(config);
    checker->budget = resource_budget_new(&config->limits);
    checker->resume_dir = g_build_filename(config->state_dir, "resume", NULL);
    if (request) {
        g_autofree char *asked = g_strconcat(config->digest, request, NULL);
        checker->resume_key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, asked, -1);
        checker->run_id = runs_claim(checker->store, checker->resume_key, options->fresh, &checker->resumed, error);
    } else {
        checker->run_id = run_id_new();
    }
    if (checker->run_id)
        return checker;
    checker_close(checker);
    return NULL;
}

void checker_close(Checker *checker)
{
    if (!checker)
        return;
    g_clear_pointer(&checker->budget, resource_budget_free);
    signals_free(checker->signals);
    store_close(checker->store);
    g_free(checker->resume_dir);
    g_free(checker->run_id);
    g_free(checker->resume_key);
    g_free(checker);
}

bool checker_discover(Checker *checker, TableSet *tables, EntryFilter wanted, const void *context, GError **error)
{
    table_set_discover(tables, checker->config, wanted, context);
    for (guint i = 0; i < tables->listed->len; i++)
        if (!alerts_record_listing(checker->config, checker->store, tables->listed->pdata[i], error))
            return false;
    if (tables->unlisted->len == 0)
        return true;
    g_autoptr(Rows) known = watched_list(checker->store, error);
    for (size_t i = 0; known && i < known->count; i++)
        table_set_assume(tables, checker->config, rows_text(known, i, 0));
    return known != NULL;
}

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
} Batch;

static guint count_left(Batch *batch, const Job *job, int change)
{
    void *priority = GINT_TO_POINTER(job->table->priority);
    int left = GPOINTER_TO_INT(g_hash_table_lookup(batch->left, priority)) + change;
    g_hash_table_insert(batch->left, priority, GINT_TO_POINTER(left));
    return (guint)left;
}

/* Keeps the first failure, and says whether there has been one. */
static bool note_failure(Batch *batch, GError *failure)
{
    g_mutex_lock(&batch->mutex);
    if (!batch->failure)
        batch->failure = g_steal_pointer(&failure);
    bool failed = batch->failure != NULL;
    g_mutex_unlock(&batch->mutex);
    g_clear_error(&failure);
    return failed;
}

static void perform_one(void *context, size_t index)
{
    Batch *batch = context;
    Checker *checker = batch->checker;
    Job *job = &g_array_index(batch->jobs, Job, index);
    GError *failure = NULL;
    bool wanted = !job->result && !interrupt_requested() && !note_failure(batch, NULL);
    if (wanted &&
        !job_perform(checker, job, progress_bar_begin(batch->progress_bar, index, job->table->spec.id), &failure))
        note_failure(batch, g_steal_pointer(&failure));
    progress_bar_end(batch->progress_bar, index);

    DeliveryMode mode = checker->options.only_if_due ? DELIVER_DUE : DELIVER_PAGES;
    g_mutex_lock(&batch->mutex);
    bool ends_run = ++batch->ended == batch->jobs->len && mode == DELIVER_PAGES; /* which then delivers everything */
    bool ends_priority = count_left(batch, job, -1) == 0;
    g_mutex_unlock(&batch->mutex);
    if (ends_priority && !ends_run && !interrupt_requested() && !note_failure(batch, NULL) &&
        !alerts_deliver(checker->config, checker->store, mode, &failure))
        note_failure(batch, failure);
}

bool jobs_perform(Checker *checker, GArray *jobs, GError **error)
{
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    g_autoptr(ProgressBar) progress_bar = progress_bar_new(jobs->len);
    Batch batch = {.checker = checker, .jobs = jobs, .progress_bar = progress_bar, .left = left};
    g_mutex_init(&batch.mutex);
    for (guint i = 0; i < jobs->len; i++)
        count_left(&batch, &g_array_index(jobs, Job, i), 1);
    parallel_for(jobs->len, checker->config->limits.jobs, perform_one, &batch);
    g_mutex_clear(&batch.mutex);
    if (batch.failure)
        g_propagate_error(error, batch.failure);
    return !batch.failure;
}
