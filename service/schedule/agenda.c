#include "service/schedule/agenda.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/schedule/timetable.h"

Agenda *agenda_new(Checker *checker)
{
    Agenda *agenda = g_new0(Agenda, 1);
    agenda->checker = checker;
    agenda->tables = table_set_new(checker->config);
    return agenda;
}

void agenda_free(Agenda *agenda)
{
    table_set_free(agenda->tables);
    g_clear_error(&agenda->trouble);
    g_free(agenda);
}

/* Every tick meets these anew, so they are alerted, which happens once, and not recorded as checks. */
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
    if (!checker_discover(agenda->checker, agenda->tables, NULL, NULL, error))
        return false;
    const TableResult *failure = agenda->tables->failures->len ? agenda->tables->failures->pdata[0] : NULL;
    if (failure && !agenda->trouble)
        error_set(&agenda->trouble, ERROR_FAILED, "cannot list the tables of %s: %s", failure->table, failure->error);
    return !failure || store_transact(agenda->checker->store, alert_failures, agenda, error);
}

static bool has_timetable(const TableConfig *table)
{
    return !table->signal || table->deadline.kind != DUE_UNSET;
}

static int64_t due_time(const TableConfig *table, Partition partition)
{
    return table->signal ? timetable_deadline(table, partition) : timetable_check_time(table, partition);
}

/* A new table begins with its last whole partition, or the last whole day or week that it is checked by. */
static Partition first_pending(const Config *config, const TableConfig *table, const char *stored)
{
    int64_t now = clock_now() / G_USEC_PER_SEC;
    Grain grain = table->spec.grain;
    Partition next;
    if (stored && partition_parse(stored, &next, NULL))
        return next.grain == grain
                   ? next
                   : partition_containing(grain, partition_start(next, config->timezone), config->timezone);
    Grain unit = table->every >= EVERY_DAY && !table->signal ? GRAIN_DAY : grain;
    next = partition_add(partition_containing(unit, now, config->timezone), -1);
    return (Partition){grain, next.wall};
}

/* A check from before the set time may have seen a partition that was still filling. */
static bool make_due(Store *store, const TableConfig *table, Partition partition, GError **error)
{
    PartitionState state;
    if (!partitions_read(store, table->spec.id, partition, &state, error))
        return false;
    int64_t due = due_time(table, partition);
    if (state.check_id && (table->signal || (state.checked_at >= due && !state.shallow)))
        return true;
    state.due_at = due;
    return partitions_write(store, table->spec.id, partition, &state, error);
}

static bool advance_table(Store *store, const Config *config, const TableConfig *table, const char *stored,
                          GError **error)
{
    Partition next = first_pending(config, table, stored);
    for (; due_time(table, next) <= clock_now(); next = partition_add(next, 1)) {
        bool overtaken = !table->signal && !timetable_source_has_past(table) &&
                         due_time(table, partition_add(next, 1)) <= clock_now();
        bool recent = due_time(table, next) >= clock_now() - config->tick.catch_up;
        if (recent && !overtaken && timetable_includes(table, next) && !make_due(store, table, next, error))
            return false;
    }
    return watched_set_next(store, table->spec.id, next, error);
}

typedef struct {
    const Agenda *agenda;
    bool writing;
    bool behind; /* some table has a time that has come */
} Timetables;

static bool walk_timetables(Store *store, void *context, GError **error)
{
    Timetables *walk = context;
    const Config *config = walk->agenda->checker->config;
    g_autoptr(Rows) watched = watched_list(store, error);
    if (!watched)
        return false;
    g_autoptr(GHashTable) next = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < watched->count; i++)
        g_hash_table_insert(next, (char *)rows_text(watched, i, 0), (char *)rows_text(watched, i, 1));
    const GPtrArray *tables = walk->agenda->tables->tables;
    for (guint i = 0; i < tables->len; i++) {
        const TableConfig *table = tables->pdata[i];
        const char *stored = g_hash_table_lookup(next, table->spec.id);
        if (!has_timetable(table) || (stored && due_time(table, first_pending(config, table, stored)) > clock_now()))
            continue;
        walk->behind = true;
        if (walk->writing && !advance_table(store, config, table, stored, error))
            return false;
    }
    return true;
}

/* Marks in the history each partition whose time has come, so that a kill loses none. An idle tick writes nothing. */
static bool follow_timetables(Agenda *agenda, GError **error)
{
    const GPtrArray *entries = agenda->checker->config->entries;
    for (guint i = 0; i < entries->len; i++)
        if (table_entry_is_glob(entries->pdata[i]) && has_timetable(entries->pdata[i]) && !discover(agenda, error))
            return false;
    Store *store = agenda->checker->store;
    Timetables walk = {.agenda = agenda};
    if (!walk_timetables(store, &walk, error))
        return false;
    walk.writing = true;
    return !walk.behind || store_transact(store, walk_timetables, &walk, error);
}

typedef struct {
    GArray *jobs;
    GHashTable *listed;
} Listing;

/* A signal that is for no table of this config may be another's. */
static bool add_job(Agenda *agenda, Listing *listing, const char *id, Partition partition, bool signalled,
                    GError **error)
{
    const Config *config = agenda->checker->config;
    if (!table_set_get(agenda->tables, id) && table_glob_may_give(config, id)) {
        if (!discover(agenda, error))
            return false;
        table_set_assume(agenda->tables, config, id);
    }
    Job job = {.table = table_set_get(agenda->tables, id), .partition = partition};
    char label[PARTITION_LABEL_SIZE];
    partition_label(partition, label);
    if (!job.table || job.table->spec.grain != partition.grain || (signalled && !job.table->signal))
        g_info("passing over %s %s, which is no partition of a table that this config checks that way", id, label);
    else if (g_hash_table_add(listing->listed, g_strconcat(label, " ", id, NULL)))
        g_array_append_val(listing->jobs, job);
    return true;
}

static bool add_signalled(Agenda *agenda, Listing *listing, GError **error)
{
    Signals *signals = agenda->checker->signals;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) open = signals ? signals_list_open(signals, &cause) : NULL;
    if (signals && !alerts_record_signals(agenda->checker->config, agenda->checker->store, cause, error))
        return false;
    if (cause && !agenda->trouble)
        agenda->trouble = g_steal_pointer(&cause);
    for (guint i = 0; open && i < open->len; i++) {
        const Signalled *signalled = &g_array_index(open, Signalled, i);
        if (!add_job(agenda, listing, signalled->table, signalled->partition, true, error))
            return false;
    }
    return true;
}

static bool add_due(Agenda *agenda, Listing *listing, GError **error)
{
    g_autoptr(Rows) due = partitions_list_due(agenda->checker->store, clock_now(), error);
    for (size_t i = 0; due && i < due->count; i++) {
        Partition partition;
        if (partition_parse(rows_text(due, i, 1), &partition, NULL) &&
            !add_job(agenda, listing, rows_text(due, i, 0), partition, false, error))
            return false;
    }
    return due != NULL;
}

GArray *agenda_jobs(Agenda *agenda, GError **error)
{
    g_autoptr(GArray) jobs = jobs_new();
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Listing listing = {jobs, listed};
    if (!follow_timetables(agenda, error) || !add_signalled(agenda, &listing, error) ||
        !add_due(agenda, &listing, error))
        return NULL;
    jobs_sort(jobs);
    return g_steal_pointer(&jobs);
}
