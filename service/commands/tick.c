/*
 * Checks run in waves, each on a thread of its own. While any wave runs, this thread looks for new work now and then,
 * so that a long check holds up no other table, even where the scheduler starts no second tick.
 */
#include "alerting/http.h"
#include "common/interrupt.h"
#include "service/alerts/alerts.h"
#include "service/commands/outcome.h"
#include "service/history/retention.h"
#include "service/history/runs.h"
#include "service/reports/prometheus.h"
#include "service/reports/trend/weekly_digest.h"
#include "service/schedule/agenda.h"

#define HEARTBEAT_TIMEOUT (10 * G_TIME_SPAN_SECOND)
#define BUSY_HEARTBEAT G_TIME_SPAN_MINUTE

enum { MAX_WAVES = 8 };

typedef struct {
    Checker *checker;
    Agenda *agenda;
    GPtrArray *waves;
    GHashTable *busy; /* from each partition of the waves that run to its Job */
    GPtrArray *results;
    GMutex mutex;
    GCond wave_ended;
    bool looks_again; /* a wave has made revisits due */
    GError *failure;
} Tick;

typedef struct {
    Tick *tick;
    GArray *jobs;
    GThread *thread;
    bool ended;
    GError *failure;
} Wave;

static char *name_of(const Job *job)
{
    char label[PARTITION_LABEL_SIZE];
    return g_strconcat(partition_label(job->partition, label), " ", job->table->spec.id, NULL);
}

static void *run_wave(void *context)
{
    Wave *wave = context;
    GError *failure = NULL;
    bool performed = jobs_perform(wave->tick->checker, wave->jobs, &failure);
    g_mutex_lock(&wave->tick->mutex);
    wave->failure = performed ? NULL : failure;
    wave->ended = true;
    g_cond_signal(&wave->tick->wave_ended);
    g_mutex_unlock(&wave->tick->mutex);
    return NULL;
}

/* A partition stays with its wave until it has been compared, which keeps the order of priority. */
static void start_wave(Tick *tick)
{
    g_autoptr(GArray) found = agenda_jobs(tick->agenda, &tick->failure);
    g_autoptr(GArray) jobs = jobs_new();
    for (guint i = 0; found && i < found->len; i++) {
        g_autofree char *name = name_of(&g_array_index(found, Job, i));
        const Job *earlier = g_hash_table_lookup(tick->busy, name);
        if (!earlier || earlier->compared)
            g_array_append_val(jobs, g_array_index(found, Job, i));
    }
    for (guint i = 0; i < jobs->len; i++)
        g_hash_table_insert(tick->busy, name_of(&g_array_index(jobs, Job, i)), &g_array_index(jobs, Job, i));
    if (jobs->len == 0)
        return;
    Wave *wave = g_new0(Wave, 1);
    *wave = (Wave){.tick = tick, .jobs = g_steal_pointer(&jobs)};
    g_ptr_array_add(tick->waves, wave);
    wave->thread = g_thread_new("wave", run_wave, wave);
}

static void collect_wave(Tick *tick, Wave *wave)
{
    g_thread_join(wave->thread);
    for (guint i = 0; i < wave->jobs->len; i++) {
        Job *job = &g_array_index(wave->jobs, Job, i);
        g_autofree char *name = name_of(job);
        if (g_hash_table_lookup(tick->busy, name) == job)
            g_hash_table_remove(tick->busy, name);
        tick->looks_again |= job->revisits > 0;
        if (job->result)
            g_ptr_array_add(tick->results, g_steal_pointer(&job->result));
    }
    if (!tick->failure)
        tick->failure = g_steal_pointer(&wave->failure);
    g_clear_error(&wave->failure);
    g_array_unref(wave->jobs);
    g_free(wave);
}

/* NULL if none has ended by then. */
static Wave *wait_for_wave(Tick *tick, int64_t until)
{
    Wave *ended = NULL;
    g_mutex_lock(&tick->mutex);
    do {
        for (guint i = 0; i < tick->waves->len && !ended; i++)
            if (((const Wave *)tick->waves->pdata[i])->ended)
                ended = g_ptr_array_steal_index(tick->waves, i);
    } while (!ended && g_cond_wait_until(&tick->wave_ended, &tick->mutex, until));
    g_mutex_unlock(&tick->mutex);
    return ended;
}

/* The heartbeat says that ticks do their job, so it is left out when this one could not. */
static bool show_life(const Tick *tick, GError **error)
{
    const Config *config = tick->checker->config;
    g_autoptr(GError) problem = NULL;
    if (!metrics_write(config, tick->checker->store, error))
        return false;
    if (config->tick.heartbeat && *config->tick.heartbeat && !tick->agenda->trouble &&
        !http_ping(config->tick.heartbeat, HEARTBEAT_TIMEOUT, &problem))
        g_warning("the heartbeat failed: %s", problem->message);
    return true;
}

static void run_waves(Tick *tick)
{
    const Config *config = tick->checker->config;
    int64_t next_look = g_get_monotonic_time() + config->tick.poll;
    int64_t next_beat = g_get_monotonic_time() + BUSY_HEARTBEAT;
    start_wave(tick);
    while (tick->waves->len > 0) {
        Wave *ended = wait_for_wave(tick, next_look);
        if (ended)
            collect_wave(tick, ended);
        else
            next_look = g_get_monotonic_time() + config->tick.poll;
        if (tick->failure || interrupt_requested() || (ended && !tick->looks_again))
            continue;
        tick->looks_again = false;
        if (!ended && !alerts_deliver(config, tick->checker->store, DELIVER_DUE, &tick->failure))
            continue;
        if (tick->waves->len < MAX_WAVES)
            start_wave(tick);
        if (g_get_monotonic_time() > next_beat && show_life(tick, NULL))
            next_beat = g_get_monotonic_time() + BUSY_HEARTBEAT;
    }
}

/* Alerts have gone out before this, so it can hold none up. */
static bool run_periodic_tasks(const Checker *checker, GError **error)
{
    bool queued = false;
    return weekly_digest_queue(checker->config, checker->store, &queued, error) &&
           (!queued || alerts_deliver(checker->config, checker->store, DELIVER_DUE, error)) &&
           retention_apply(checker->config, checker->store, error);
}

static bool finish(Tick *tick, GError **error)
{
    const Checker *checker = tick->checker;
    if (tick->failure) {
        g_propagate_error(error, g_steal_pointer(&tick->failure));
        return false;
    }
    if (interrupt_requested())
        return FAIL(error, ERROR_INTERRUPTED, "interrupted: the next tick takes the rest over");
    if ((tick->results->len > 0 && !runs_finish(checker->store, checker->run_id, error)) ||
        !alerts_deliver(checker->config, checker->store, DELIVER_DUE, error) || !run_periodic_tasks(checker, error) ||
        !show_life(tick, error))
        return false;
    return !tick->agenda->trouble || FAIL(error, ERROR_FAILED, "%s", tick->agenda->trouble->message);
}

static ExitStatus run_tick(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_ALL, error);
    g_autoptr(Checker) checker =
        config ? checker_open(config, &(CheckOptions){.only_if_due = true}, NULL, error) : NULL;
    if (!checker)
        return EXIT_ERROR;
    g_autoptr(Agenda) agenda = agenda_new(checker);
    g_autoptr(GPtrArray) waves = g_ptr_array_new();
    g_autoptr(GHashTable) busy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    Tick tick = {.checker = checker, .agenda = agenda, .waves = waves, .busy = busy, .results = results};
    g_mutex_init(&tick.mutex);
    g_cond_init(&tick.wave_ended);
    run_waves(&tick);
    g_cond_clear(&tick.wave_ended);
    g_mutex_clear(&tick.mutex);
    if (results->len > 0)
        outcome_print(call, &(Outcome){checker->run_id, true, false, results, NULL, checker->started_at});
    return finish(&tick, error) ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_tick = {
    .name = "tick",
    .summary = "The one line in cron: check what is signalled or due, report late syncs, deliver alerts",
    .examples = "  * * * * *  odsrecon tick > /dev/null\n",
    .run = run_tick,
};
