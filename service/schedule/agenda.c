#include "service/schedule/agenda.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/history/awaited_syncs.h"
#include "service/schedule/timetable_progress.h"

Agenda *agenda_new(Checker *checker)
{
    Agenda *agenda = g_new0(Agenda, 1);
    agenda->checker = checker;
    agenda->tables = table_set_new(checker->config);
    agenda->rechecks = (Rechecks){.config = checker->config, .store = checker->store, .signals = checker->signals};
    return agenda;
}

void agenda_free(Agenda *agenda)
{
    table_set_free(agenda->tables);
    rechecks_clear(&agenda->rechecks);
    g_clear_error(&agenda->failure);
    g_free(agenda);
}

/* Every tick meets these failures again, so they are not recorded as checks. Their incident alerts only once. */
static bool alert_failures(Store *store, void *context, GError **error)
{
    const Agenda *agenda = context;
    const GPtrArray *failures = agenda->tables->failures;
    for (guint i = 0; i < failures->len; i++)
        if (!alerts_record_result(agenda->checker->config, store, failures->pdata[i], false, error))
            return false;
    return true;
}

static bool discover(Agenda *agenda, GError **error)
{
    if (agenda->discovered)
        return true;
    agenda->discovered = true;
    agenda->tables->in_use = true;
    if (!checker_discover(agenda->checker, agenda->tables, NULL, NULL, error))
        return false;
    const TableResult *failure = agenda->tables->failures->len ? agenda->tables->failures->pdata[0] : NULL;
    if (failure && !agenda->failure)
        error_set(&agenda->failure, ERROR_FAILED, "cannot list the tables of %s: %s", failure->table, failure->error);
    if (!failure)
        return true;
    return store_transact(agenda->checker->store, alert_failures, agenda, error);
}

static bool follow_timetables(Agenda *agenda, GError **error)
{
    const GPtrArray *entries = agenda->checker->config->entries;
    for (guint i = 0; i < entries->len; i++) {
        const bool needs_listing = table_entry_is_glob(entries->pdata[i]) && table_has_timetable(entries->pdata[i]);
        if (needs_listing && !discover(agenda, error))
            return false;
    }
    return timetables_advance(agenda->checker, agenda->tables->tables, error);
}

typedef struct {
    GArray *jobs;
    GHashTable *listed;
} JobList;

/* A signal that is for no table of this config may be another's. */
static bool add_job(Agenda *agenda, JobList *list, const char *id, Partition partition, bool signalled, GError **error)
{
    const Config *config = agenda->checker->config;
    if (!table_set_get(agenda->tables, id) && table_glob_may_give(config, id)) {
        if (!discover(agenda, error))
            return false;
        table_set_assume(agenda->tables, config, id);
    }
    Job job = {.table = table_set_get(agenda->tables, id), .partition = partition};
    char label[PARTITION_LABEL_SIZE];
    if (!job.table || job.table->spec.grain != partition.grain || (signalled && !job.table->signal))
        g_info("passing over %s %s, which is no partition of a table that this config checks that way", id,
               partition_label(partition, label));
    else if (g_hash_table_add(list->listed, job_name(&job)))
        g_array_append_val(list->jobs, job);
    return true;
}

static bool add_signalled(Agenda *agenda, JobList *list, GError **error)
{
    Signals *signals = agenda->checker->signals;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) open = signals ? signals_list_open(signals, &cause) : NULL;
    if (signals && !alerts_record_signals(agenda->checker->config, agenda->checker->store, cause, error))
        return false;
    if (cause && !agenda->failure)
        agenda->failure = g_steal_pointer(&cause);
    for (guint i = 0; open && i < open->len; i++) {
        const Signalled *signalled = &g_array_index(open, Signalled, i);
        if (!add_job(agenda, list, signalled->table, signalled->partition, true, error))
            return false;
    }
    return true;
}

/* The first `signalled` jobs have a signal, which is most likely a success unless it was last seen to say `running`. */
static bool mark_late_jobs(const Agenda *agenda, GArray *jobs, guint signalled, int64_t now, GError **error)
{
    g_autoptr(Rows) awaited = awaited_syncs_list(agenda->checker->store, now, error);
    if (!awaited)
        return false;
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < jobs->len; i++)
        g_hash_table_insert(by_name, job_name(&g_array_index(jobs, Job, i)), &g_array_index(jobs, Job, i));
    for (size_t row = 0; row < awaited->count; row++) {
        Job wanted = {.table = table_set_get(agenda->tables, rows_text(awaited, row, 0))};
        if (!wanted.table || !wanted.table->signal ||
            !partition_parse(rows_text(awaited, row, 1), &wanted.partition, NULL))
            continue;
        g_autofree char *name = job_name(&wanted);
        Job *job = g_hash_table_lookup(by_name, name);
        if (job)
            job->seems_late = job >= &g_array_index(jobs, Job, signalled) || rows_int(awaited, row, 2) != 0;
    }
    return true;
}

static bool add_due(Agenda *agenda, JobList *list, GError **error)
{
    const int64_t now = clock_now();
    const int64_t horizon = retry_horizon(agenda->checker->config->tick.retry_after, now);
    g_autoptr(Rows) due = partitions_list_due(agenda->checker->store, now, horizon, error);
    if (!due)
        return false;
    const guint signalled = list->jobs->len;
    for (size_t i = 0; i < due->count; i++) {
        Partition partition;
        if (partition_parse(rows_text(due, i, 1), &partition, NULL) &&
            !add_job(agenda, list, rows_text(due, i, 0), partition, false, error))
            return false;
    }
    return due->count == 0 || mark_late_jobs(agenda, list->jobs, signalled, now, error);
}

static bool add_rechecks(Agenda *agenda, JobList *list, GError **error)
{
    const guint others = list->jobs->len;
    g_autoptr(GArray) due = rechecks_plan(&agenda->rechecks, list->jobs, error);
    for (guint i = 0; due && i < due->len; i++) {
        const TrackedPartition *tracked = &g_array_index(due, TrackedPartition, i);
        if (!add_job(agenda, list, tracked->table->spec.id, tracked->partition, false, error))
            return false;
    }
    for (guint i = others; i < list->jobs->len; i++)
        g_array_index(list->jobs, Job, i).recheck = true;
    return due != NULL;
}

GArray *agenda_jobs(Agenda *agenda, GError **error)
{
    g_autoptr(GArray) jobs = jobs_new();
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JobList list = {.jobs = jobs, .listed = listed};
    if (!follow_timetables(agenda, error))
        return NULL;
    if (!add_signalled(agenda, &list, error))
        return NULL;
    if (!add_due(agenda, &list, error))
        return NULL;
    if (!add_rechecks(agenda, &list, error))
        return NULL;
    jobs_sort(jobs);
    return g_steal_pointer(&jobs);
}
