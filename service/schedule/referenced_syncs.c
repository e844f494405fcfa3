#include "service/schedule/referenced_syncs.h"

#include "common/clock.h"
#include "service/config/referenced_tables.h"

#define PATIENCE G_TIME_SPAN_HOUR

void referenced_syncs_clear(ReferencedSyncs *syncs)
{
    g_strfreev(syncs->waiting_rules);
    g_free(syncs->reason);
    g_free(syncs->sync_ids);
}

/*
 * Where a table has no signal, a check that was forced vouches for it. A revisit may be of a day before it had any. A
 * run does not wait for a set time, of its own table or another.
 */
static bool is_loaded(const Checker *checker, const Job *job, const TrackedPartition *other, const Observation *seen)
{
    if (!other->rules.has_signal)
        return !checker->options.only_if_due || other->rules.check_time <= clock_now();
    const SignalStatus status = seen->state.sync.status;
    return !seen->redis_error &&
           (status == SIGNAL_SUCCESS || (status == SIGNAL_NONE && (job->revisit || seen->state.verdict.id)));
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
        const TrackedPartition other =
            checker_track(checker, referenced_table(rule), rule_referenced_partition(rule, job->partition));
        g_auto(Observation) seen = {0};
        if (!tracked_observe(&other, SAVE_SIGNAL, &seen, error))
            return false;
        if (is_loaded(checker, job, &other, &seen)) {
            g_string_append_printf(sync_ids, "%s ", seen.state.sync.sync_id);
            continue;
        }
        char label[PARTITION_LABEL_SIZE];
        g_strv_builder_add(waiting, rule->name);
        if (!syncs->reason)
            syncs->reason = g_strdup_printf("rule %s waits for the sync of %s %s", rule->name, rule->referenced->id,
                                            partition_label(other.partition, label));
        const int64_t expected_at = other.rules.has_signal ? ready_at : other.rules.check_time;
        syncs->is_overdue |= seen.state.sync.status == SIGNAL_FAILED || clock_now() >= expected_at + PATIENCE;
    }
    syncs->waiting_rules = syncs->reason ? g_strv_builder_end(waiting) : NULL;
    syncs->sync_ids = g_strdup(sync_ids->str);
    return true;
}
