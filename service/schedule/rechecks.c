#include "service/schedule/rechecks.h"

#include "common/clock.h"
#include "service/alerts/waiver_notices.h"
#include "service/history/recheck_queries.h"
#include "service/history/waivers.h"
#include "service/schedule/gate_state.h"
#include "service/schedule/job.h"
#include "service/schedule/settings_digest.h"

/* A change to `defaults` may touch every incident. The rest wait for later ticks. */
enum { MAX_INCIDENTS_A_TICK = 100 };

void rechecks_clear(Rechecks *rechecks)
{
    g_clear_pointer(&rechecks->tables, table_set_free);
}

/* NULL if it is another config's. */
static const TableConfig *find_table(Rechecks *rechecks, const char *id)
{
    if (!rechecks->tables)
        rechecks->tables = table_set_new(rechecks->config);
    const TableConfig *table = table_set_get(rechecks->tables, id);
    if (!table && table_glob_may_give(rechecks->config, id))
        table = table_set_find(rechecks->tables, rechecks->config, id, NULL);
    return table && g_str_equal(table->spec.id, id) ? table : NULL;
}

/* False unless it is this config's, and can be checked as it was: past max_age, only a count would be left. */
static bool track(Rechecks *rechecks, const char *id, const char *label, TrackedPartition *tracked)
{
    const TableConfig *table = find_table(rechecks, id);
    Partition partition;
    if (!table || !partition_parse(label, &partition, NULL) || partition.grain != table->spec.grain)
        return false;
    *tracked = tracked_partition(rechecks->config, rechecks->store, rechecks->signals, table, partition);
    return table->baseline != BASELINE_SOURCE || clock_now() <= tracked->rules.source_until;
}

typedef struct {
    TrackedPartition tracked;
    const char *incident; /* NULL where a waiver has ended */
    const char *settings_digest;
    bool only_note; /* the digest is only to be remembered */
    int64_t check_id;
    bool made_due;
} Recheck;

static bool write_recheck(Store *store, void *context, GError **error)
{
    Recheck *recheck = context;
    bool is_new = false;
    if (!(recheck->incident ? rechecks_note_incident(store, recheck->incident, recheck->settings_digest, &is_new, error)
                            : rechecks_note_lapsed(store, recheck->check_id, &is_new, error)))
        return false;
    if (!is_new || recheck->only_note)
        return true;
    PartitionState state;
    if (!tracked_read(&recheck->tracked, &state, error))
        return false;
    recheck->made_due = recheck->incident || state.verdict.id == recheck->check_id;
    const PartitionEvent event = {.kind = recheck->incident ? PARTITION_SETTINGS_CHANGED : PARTITION_WAIVER_ENDED};
    return !recheck->made_due || tracked_advance(&recheck->tracked, &state, &event, error);
}

static bool make_due(Recheck *recheck, GArray *due, GError **error)
{
    if (!store_transact(recheck->tracked.store, write_recheck, recheck, error))
        return false;
    if (recheck->made_due)
        g_array_append_val(due, recheck->tracked);
    return true;
}

static bool has_waivers(const GPtrArray *waivers, const char *table)
{
    for (guint i = 0; i < waivers->len; i++)
        if (g_str_equal(((const Waiver *)waivers->pdata[i])->table, table))
            return true;
    return false;
}

/*
 * Rows `first` up to `end` are one incident's. It is checked once under each digest, so that two hosts whose configs
 * disagree do not take turns at it for ever. A check by an earlier release has no digest, and is taken to have today's.
 */
static bool plan_incident(Rechecks *rechecks, const Rows *rows, size_t first, size_t end, const GPtrArray *waivers,
                          GArray *due, GError **error)
{
    Recheck recheck = {.incident = rows_text(rows, first, INCIDENT_ID)};
    const char *table = rows_text(rows, first, INCIDENT_TABLE);
    if (!track(rechecks, table, rows_text(rows, first, INCIDENT_PARTITION), &recheck.tracked))
        return true;
    g_autofree char *digest = settings_digest(recheck.tracked.table, waivers);
    const char *checked_under = rows_text(rows, first, INCIDENT_CHECKED_UNDER);
    bool known = g_strcmp0(checked_under, digest) == 0;
    for (size_t row = first; row < end; row++)
        known = known || g_strcmp0(rows_text(rows, row, INCIDENT_RECHECKED_UNDER), digest) == 0;
    if (known)
        return true;
    recheck.settings_digest = digest;
    recheck.only_note =
        !checked_under && !rows_text(rows, first, INCIDENT_RECHECKED_UNDER) && !has_waivers(waivers, table);
    rechecks->incidents += !recheck.only_note;
    return make_due(&recheck, due, error);
}

static bool plan_incidents(Rechecks *rechecks, const Rows *rows, const GPtrArray *waivers, GArray *due, GError **error)
{
    size_t end = 0;
    for (size_t first = 0; first < rows->count && rechecks->incidents < MAX_INCIDENTS_A_TICK; first = end) {
        while (end < rows->count && g_str_equal(rows_text(rows, end, INCIDENT_ID), rows_text(rows, first, INCIDENT_ID)))
            end++;
        if (!plan_incident(rechecks, rows, first, end, waivers, due, error))
            return false;
    }
    return true;
}

static bool has_later_job(const GArray *jobs, const TrackedPartition *tracked)
{
    for (guint i = 0; jobs && i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        if (job->partition.wall > tracked->partition.wall && g_str_equal(job->table->spec.id, tracked->table->spec.id))
            return true;
    }
    return false;
}

/* The history has the state, and the check that is due sets the key, so a failure here is only worth a warning. */
static void publish(const TrackedPartition *tracked)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GateState) gate = gate_state_read(tracked, &error);
    if (!gate || !gate_state_publish(tracked, &gate->signal, &error))
        g_warning("Redis still has the waived verdict on %s: %s", tracked->table->spec.id, error->message);
}

/* After a waiver has run out, a later partition that is on its way will show whether the fault is still there. */
static bool plan_lapsed(Rechecks *rechecks, const Rows *rows, const char *only_table, const GArray *jobs, GArray *due,
                        GError **error)
{
    for (size_t row = 0; row < rows->count; row++) {
        Recheck recheck = {.check_id = rows_int(rows, row, LAPSED_CHECK)};
        const char *table = rows_text(rows, row, LAPSED_TABLE);
        if ((only_table && !g_str_equal(only_table, table)) ||
            !track(rechecks, table, rows_text(rows, row, LAPSED_PARTITION), &recheck.tracked))
            continue;
        if (!rows_int(rows, row, LAPSED_WITHDRAWN) && has_later_job(jobs, &recheck.tracked))
            continue;
        if (!make_due(&recheck, due, error))
            return false;
        if (recheck.made_due && rechecks->signals)
            publish(&recheck.tracked);
    }
    return true;
}

/* One notice for each table. `ending` is in order of table. */
static bool announce_ends(Rechecks *rechecks, const GPtrArray *ending, GError **error)
{
    g_autoptr(GPtrArray) of_table = g_ptr_array_new();
    for (guint i = 0; i < ending->len; i++) {
        Waiver *waiver = ending->pdata[i];
        g_ptr_array_add(of_table, waiver);
        if (i + 1 < ending->len && g_str_equal(((const Waiver *)ending->pdata[i + 1])->table, waiver->table))
            continue;
        const TableConfig *table = find_table(rechecks, waiver->table);
        if (table && !waiver_notices_queue(rechecks->config, rechecks->store, &table->spec, of_table, error))
            return false;
        g_ptr_array_set_size(of_table, 0);
    }
    return true;
}

GArray *rechecks_plan(Rechecks *rechecks, const GArray *jobs, GError **error)
{
    enum { IN_FORCE, INCIDENTS, LAPSED, ENDING };
    const int64_t now = clock_now();
    g_autoptr(GArray) statements = statements_new();
    waivers_ask_in_force(statements, NULL, now);
    rechecks_ask_incidents(statements);
    rechecks_ask_lapsed(statements, now - rechecks->config->tick.catch_up, now);
    waivers_ask_unannounced(statements, now, now + WAIVER_NOTICE);
    g_autoptr(GPtrArray) answers = store_query_all(rechecks->store, statements, error);
    if (!answers)
        return NULL;
    g_autoptr(GPtrArray) in_force = waivers_read(answers->pdata[IN_FORCE]);
    g_autoptr(GPtrArray) ending = waivers_read(answers->pdata[ENDING]);
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(TrackedPartition));
    if (!plan_lapsed(rechecks, answers->pdata[LAPSED], NULL, jobs, due, error))
        return NULL;
    if (!plan_incidents(rechecks, answers->pdata[INCIDENTS], in_force, due, error))
        return NULL;
    return announce_ends(rechecks, ending, error) ? g_steal_pointer(&due) : NULL;
}

GArray *rechecks_plan_withdrawal(Rechecks *rechecks, const char *table, GError **error)
{
    const int64_t now = clock_now();
    g_autoptr(GArray) statements = statements_new();
    rechecks_ask_lapsed(statements, now - rechecks->config->tick.catch_up, now);
    g_autoptr(GPtrArray) answers = store_query_all(rechecks->store, statements, error);
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(TrackedPartition));
    return answers && plan_lapsed(rechecks, answers->pdata[0], table, NULL, due, error) ? g_steal_pointer(&due) : NULL;
}
