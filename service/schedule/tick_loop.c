#include "service/schedule/tick_loop.h"

#include "common/interrupt.h"
#include "service/alerts/alerts.h"

#define BUSY_HEARTBEAT G_TIME_SPAN_MINUTE

/* With this many running, a table that has a job under way gets no other. So no table can keep the rest out. */
enum { MANY_BATCHES = 8 };

typedef struct {
    Agenda *agenda;
    GPtrArray *batches;
    GPtrArray *results;
    GMutex mutex;
    GCond batch_ended;
    bool more_is_due; /* a job was put off, or a batch that ended has made more due */
    GError *failure;
} TickLoop;

typedef struct {
    TickLoop *loop;
    GArray *jobs;
    JobBatch *work;
    GThread *thread;
    bool ended;
    GError *failure;
} BatchThread;

static void *run_batch(void *context)
{
    BatchThread *batch = context;
    GError *failure = NULL;
    bool performed = job_batch_perform(batch->work, &failure);
    g_mutex_lock(&batch->loop->mutex);
    batch->failure = performed ? NULL : failure;
    batch->ended = true;
    g_cond_signal(&batch->loop->batch_ended);
    g_mutex_unlock(&batch->loop->mutex);
    return NULL;
}

/* A partition stays with its batch until its job has ended, which keeps the order of priority. */
static GArray *jobs_to_start(TickLoop *loop)
{
    g_autoptr(GArray) found = agenda_jobs(loop->agenda, &loop->failure);
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) busy_tables = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < loop->batches->len; i++)
        job_batch_list_held(((const BatchThread *)loop->batches->pdata[i])->work, held, busy_tables);
    GArray *jobs = jobs_new();
    for (guint i = 0; found && i < found->len; i++) {
        const Job *job = &g_array_index(found, Job, i);
        g_autofree char *name = job_name(job);
        if (g_hash_table_contains(held, name))
            continue;
        if (loop->batches->len >= MANY_BATCHES && g_hash_table_contains(busy_tables, job->table))
            loop->more_is_due = true;
        else
            g_array_append_vals(jobs, job, 1);
    }
    return jobs;
}

static void start_batch(TickLoop *loop)
{
    g_autoptr(GArray) jobs = jobs_to_start(loop);
    if (jobs->len == 0)
        return;
    BatchThread *batch = g_new0(BatchThread, 1);
    *batch = (BatchThread){.loop = loop, .jobs = g_steal_pointer(&jobs)};
    batch->work = job_batch_new(loop->agenda->checker, batch->jobs);
    g_ptr_array_add(loop->batches, batch);
    batch->thread = g_thread_new("batch", run_batch, batch);
}

static void collect_batch(TickLoop *loop, BatchThread *batch)
{
    g_thread_join(batch->thread);
    for (guint i = 0; i < batch->jobs->len; i++) {
        Job *job = &g_array_index(batch->jobs, Job, i);
        loop->more_is_due |= job->made_more_due;
        if (job->result)
            g_ptr_array_add(loop->results, g_steal_pointer(&job->result));
    }
    if (!loop->failure)
        loop->failure = g_steal_pointer(&batch->failure);
    g_clear_error(&batch->failure);
    job_batch_free(batch->work);
    g_array_unref(batch->jobs);
    g_free(batch);
}

/* NULL if none has ended by then. */
static BatchThread *wait_for_batch(TickLoop *loop, int64_t until)
{
    BatchThread *ended = NULL;
    g_mutex_lock(&loop->mutex);
    do {
        for (guint i = 0; i < loop->batches->len && !ended; i++)
            if (((const BatchThread *)loop->batches->pdata[i])->ended)
                ended = g_ptr_array_steal_index(loop->batches, i);
    } while (!ended && g_cond_wait_until(&loop->batch_ended, &loop->mutex, until));
    g_mutex_unlock(&loop->mutex);
    return ended;
}

static void run_batches(TickLoop *loop, TickHeartbeat heartbeat)
{
    const Checker *checker = loop->agenda->checker;
    const Config *config = checker->config;
    int64_t next_poll = g_get_monotonic_time() + config->tick.poll;
    int64_t next_beat = g_get_monotonic_time() + BUSY_HEARTBEAT;
    start_batch(loop);
    while (loop->batches->len > 0) {
        BatchThread *ended = wait_for_batch(loop, next_poll);
        if (ended)
            collect_batch(loop, ended);
        else
            next_poll = g_get_monotonic_time() + config->tick.poll;
        if (loop->failure || interrupt_requested() || (ended && !loop->more_is_due))
            continue;
        loop->more_is_due = false;
        if (!ended && !alerts_deliver(config, checker->store, DELIVER_DUE, &loop->failure))
            continue;
        start_batch(loop);
        if (g_get_monotonic_time() > next_beat && heartbeat(loop->agenda, NULL))
            next_beat = g_get_monotonic_time() + BUSY_HEARTBEAT;
    }
}

bool tick_loop_run(Agenda *agenda, TickHeartbeat heartbeat, GPtrArray *results, GError **error)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new();
    TickLoop loop = {.agenda = agenda, .batches = batches, .results = results};
    g_mutex_init(&loop.mutex);
    g_cond_init(&loop.batch_ended);
    run_batches(&loop, heartbeat);
    g_cond_clear(&loop.batch_ended);
    g_mutex_clear(&loop.mutex);
    if (loop.failure) {
        g_propagate_error(error, loop.failure);
        return false;
    }
    return !interrupt_requested() || FAIL(error, ERROR_INTERRUPTED, "interrupted: the next tick takes the rest over");
}
