#include "service/schedule/referenced_syncs.h"

#include "common/clock.h"
#include "service/config/referenced_tables.h"

#define PATIENCE G_TIME_SPAN_HOUR

/* How many partitions back from the present a table with none is searched for its latest sync. */
enum { RECENT_PARTITIONS = 3 };

typedef struct {
    const Checker *checker;
    int64_t ready_at;
    ReferencedSyncs *syncs;
    GString *sync_ids;
    const Rule *rule;
    bool rule_waits;
} SyncSearch;

void referenced_syncs_clear(ReferencedSyncs *syncs)
{
    g_strfreev(syncs->waiting_rules);
    g_free(syncs->reason);
    g_free(syncs->sync_ids);
}

bool referenced_syncs_horizon(const Checker *checker, const Job *job, const PartitionState *state, Partition *horizon,
                              GError **error)
{
    *horizon = job->partition;
    WatchedTable watched;
    if (!state->revisit_as_of || spec_rule_count(&job->table->spec) == 0)
        return true;
    if (!watched_read(checker->store, job->table->spec.id, &watched, error))
        return false;
    Partition newest;
    if (partition_parse(watched.newest_partition, &newest, NULL) && newest.wall > horizon->wall)
        *horizon = newest;
    return true;
}

/* Where a sync gave no signal, a forced check vouches for it. A run waits for no set time, its own or another's. */
static bool is_loaded(const Checker *checker, const TrackedPartition *other, const Observation *seen)
{
    if (!other->rules.has_signal)
        return !checker->options.only_if_due || other->rules.check_time <= clock_now();
    const SignalStatus status = seen->state.sync.status;
    return !seen->redis_error && (status == SIGNAL_SUCCESS || (status == SIGNAL_NONE && seen->state.verdict.id));
}

static void wait_for(SyncSearch *search, const TrackedPartition *other, const Observation *seen)
{
    ReferencedSyncs *syncs = search->syncs;
    char label[PARTITION_LABEL_SIZE];
    search->rule_waits = true;
    if (!syncs->reason)
        syncs->reason = g_strdup_printf("rule %s waits for the sync of %s %s", search->rule->name,
                                        other->table->spec.id, partition_label(other->partition, label));
    const int64_t expected_at = other->rules.has_signal ? search->ready_at : other->rules.check_time;
    syncs->is_overdue |= seen->state.sync.status == SIGNAL_FAILED || clock_now() >= expected_at + PATIENCE;
}

/* Unless it `is_needed`, a partition with no signal is passed over. `*signalled` says whether it has one. */
static bool look_at(SyncSearch *search, Partition partition, bool is_needed, bool *signalled, GError **error)
{
    const TrackedPartition other = checker_track(search->checker, referenced_table(search->rule), partition);
    g_auto(Observation) seen = {0};
    if (!tracked_observe(&other, SAVE_SIGNAL, &seen, error))
        return false;
    *signalled = seen.state.sync.status != SIGNAL_NONE;
    if (is_loaded(search->checker, &other, &seen))
        g_string_append(search->sync_ids, seen.state.sync.sync_id);
    else if (is_needed || *signalled)
        wait_for(search, &other, &seen);
    return true;
}

/* A day's rows may refer to those of any of its hours. A table with no partition holds whatever its latest sync left.
 */
static bool look_at_table(SyncSearch *search, Partition horizon, GError **error)
{
    const TableSpec *other = search->rule->referenced;
    const Partition last = rule_referenced_partition(search->rule, horizon);
    const bool has_signals = referenced_table(search->rule)->signal;
    const bool is_partitioned = spec_picks_by_date(other, TARGET);
    bool signalled = false;
    if (!look_at(search, last, true, &signalled, error))
        return false;
    for (Partition hour = partition_add(last, -1);
         has_signals && is_partitioned && !spec_is_snapshot(other) && hour.wall >= horizon.wall;
         hour = partition_add(hour, -1))
        if (!look_at(search, hour, false, &signalled, error))
            return false;

    Partition recent = partition_containing(other->grain, clock_now() / G_USEC_PER_SEC, other->timezone);
    signalled = false;
    for (int i = 0; has_signals && !is_partitioned && !signalled && i < RECENT_PARTITIONS && recent.wall > last.wall;
         i++, recent = partition_add(recent, -1))
        if (!look_at(search, recent, false, &signalled, error))
            return false;
    return true;
}

bool referenced_syncs_read(const Checker *checker, const Job *job, int64_t ready_at, ReferencedSyncs *syncs,
                           GError **error)
{
    const TableSpec *spec = &job->table->spec;
    g_autoptr(GStrvBuilder) waiting = g_strv_builder_new();
    g_autoptr(GString) sync_ids = g_string_new(NULL);
    for (guint i = 0; i < spec_rule_count(spec); i++) {
        const Rule *rule = spec_rule(spec, i);
        if (rule->kind != RULE_REFERENCES || strcmp(rule->referenced->id, spec->id) == 0)
            continue;
        SyncSearch search = {
            .checker = checker, .ready_at = ready_at, .syncs = syncs, .sync_ids = sync_ids, .rule = rule};
        if (!look_at_table(&search, job->horizon, error))
            return false;
        if (search.rule_waits)
            g_strv_builder_add(waiting, rule->name);
    }
    syncs->waiting_rules = syncs->reason ? g_strv_builder_end(waiting) : NULL;
    syncs->sync_ids = g_strdup(sync_ids->str);
    return true;
}
