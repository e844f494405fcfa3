/*
 * A result may have very many lines, so they are written before the history's write lock is taken, in the transaction
 * that then takes it to store the state and the alerts. What the lines say depends on the partition's state, so that is
 * read both before them and under the lock. If it has changed in a way that matters, the transaction starts again.
 */
#include "service/schedule/record.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/config/table_links.h"
#include "service/history/discarded_checks.h"
#include "service/history/result_writer.h"
#include "service/history/runs.h"
#include "service/history/syncs.h"
#include "service/schedule/acceptance.h"
#include "service/schedule/history_causes.h"
#include "service/schedule/settings_digest.h"
#include "service/schedule/timetable.h"

/* The try after these takes the lock first, so that it cannot be overtaken. */
enum { UNLOCKED_TRIES = 3 };

static bool add_run(const Checker *checker, GError **error)
{
    return runs_add(checker->store, checker->run_id, checker->command, checker->started_at, checker->resume_key, error);
}

static CheckContext context_of(const Checker *checker, const JobRecord *record)
{
    return (CheckContext){
        .run_id = checker->run_id,
        .kind = record->kind,
        .sync_id = signal_sync_id(&record->sync),
        .level_reason = record->job->table->spec.reason,
        .usual_rows = COUNT_UNKNOWN,
    };
}

static CheckReport report_of(const CheckOptions *options, const JobRecord *record)
{
    const TableSpec *spec = &record->job->table->spec;
    const TableResult *result = record->job->result;
    CheckReport report = {
        .summary = {.kind = record->kind,
                    .status = result->status,
                    .severity = result->severity,
                    .level = result->level,
                    .coverage = coverage_of(result),
                    .as_of = result->as_of,
                    .started_at = result->started_at},
        .asked_for_less = record->job->shallow_record || record->job->waiting_rules ||
                          (options->level && options->level < spec->level) ||
                          (options->sample > 0 && options->sample < spec->sample),
        .awaits_rules = record->job->waiting_rules != NULL,
        .quiet = options->quiet,
        .signal_lost = record->signal_lost,
        .unconfirmed = record->unconfirmed != NULL,
        .revisit_as_of = record->revisit_as_of,
        .recheck = record->recheck,
        .requested_at = record->requested_at,
    };
    g_strlcpy(report.summary.sync_id, record->sync.sync_id, sizeof report.summary.sync_id);
    return report;
}

static bool is_within_accepted(Store *store, const Acceptance *acceptance, const TableResult *result, bool *within,
                               GError **error)
{
    g_autoptr(TableResult) accepted = acceptance->check_id ? results_load(store, acceptance->check_id, error) : NULL;
    if (acceptance->check_id && !accepted)
        return false;
    *within = acceptance_covers(accepted, result);
    return true;
}

static void note_why_set_aside(TableResult *result, CheckEffect effect, const PartitionState *state)
{
    if (effect == CHECK_SAW_LESS)
        result_note(result, "this check saw less than the last one, whose %s verdict still stands",
                    severity_name(state->verdict.severity));
    if (effect == CHECK_REDUNDANT)
        result_note(result, "this check saw less than the table's settings ask, so the last verdict still stands");
}

static bool save_sync(const JobRecord *record, GError **error)
{
    const TrackedPartition *tracked = record->tracked;
    if (record->sync.status != SIGNAL_SUCCESS && record->sync.status != SIGNAL_FAILED)
        return true;
    return syncs_add(tracked->store, tracked->table->spec.id, tracked->partition, &record->sync, tracked->rules.end,
                     tracked->rules.deadline, error);
}

/* A backfill of an old partition says nothing of its neighbours. A partition that has not ended is not newer. */
static bool is_newest_sync(const Job *job, const WatchedTable *watched)
{
    return strcmp(watched->newest_partition, job->result->partition) <= 0 ||
           clock_now() < timetable_end(job->table, partition_add(job->partition, 1));
}

static bool plan_revisits(const Checker *checker, const JobRecord *record, GError **error)
{
    Job *job = record->job;
    const TableConfig *table = job->table;
    const bool has_verdict = job->result->status == STATUS_MATCH || job->result->status == STATUS_DIFFER;
    const bool has_begun = record->tracked->rules.start <= clock_now();
    if (!table->revisit || job->recheck || record->kind != KIND_CHECK || !has_verdict || !has_begun ||
        record->sync.quiet || record->only_requested)
        return true;
    WatchedTable watched;
    if (!watched_read(checker->store, table->spec.id, &watched, error))
        return false;
    if (!is_newest_sync(job, &watched))
        return true;
    job->revisits = table->revisit / (table->spec.grain == GRAIN_HOUR ? G_TIME_SPAN_HOUR : G_TIME_SPAN_DAY);
    job->made_more_due = job->revisits > 0;
    const PartitionEvent event = {
        .kind = PARTITION_UPDATED_LATER,
        .later_sync = {.as_of = job->result->as_of ? job->result->as_of : job->result->started_at,
                       .quiet = checker->options.quiet},
    };
    g_autoptr(GArray) revisited = g_array_new(false, false, sizeof(TrackedPartition));
    for (int64_t back = 1; back <= job->revisits; back++) {
        const TrackedPartition earlier = checker_track(checker, table, partition_add(job->partition, -back));
        g_array_append_val(revisited, earlier);
    }
    return tracked_apply_all(revisited, &event, error);
}

static bool count_check(Store *store, const Job *job, GError **error)
{
    const TableSpec *spec = &job->table->spec;
    const Partition current = partition_containing(spec->grain, clock_now() / G_USEC_PER_SEC, spec->timezone);
    return watched_count_check(store, spec->id, job->partition, current, error);
}

static bool queue_alerts(const Checker *checker, const JobRecord *record, bool accepted, GError **error)
{
    const Job *job = record->job;
    const TableResult *result = job->result;
    const bool quiet = checker->options.quiet || (record->sync.quiet && record->kind != KIND_REVISIT);
    if (record->kind == KIND_FAILED_SYNC || record->kind == KIND_MISSED_DEADLINE) {
        const SyncProblem problem = record->kind == KIND_FAILED_SYNC ? SYNC_PROBLEM_FAILED : SYNC_PROBLEM_LATE;
        if (!quiet && !alerts_record_sync_problem(checker->config, checker->store, result, problem, error))
            return false;
    } else if (!alerts_record_result(checker->config, checker->store, result, quiet, error)) {
        return false;
    }
    if (quiet || accepted || result->severity < SEVERITY_WARNING || result->unreachable)
        return true;
    return alerts_record_unaccepted(checker->config, checker->store, result, error);
}

/* A check by hand at a higher level may have found what the table's own checks cannot see. */
static bool note_deeper_incident(Store *store, TableResult *result, GError **error)
{
    Level needed = 0;
    if (!alerts_level_to_close(store, result->table, result->partition, &needed, error))
        return false;
    if (needed > MAX(result->level, result->configured_level))
        result_note(result, "its incident stays open until a check with --level %s passes", level_name(needed));
    return true;
}

typedef struct {
    const Checker *checker;
    JobRecord *record;
    CheckContext context;
    int tries;   /* that have ended */
    guint notes; /* how many the result had before a try added its own */
    bool start_again;
} JobWrite;

static bool is_discarded(CheckEffect effect)
{
    return effect == CHECK_OVERTAKEN || effect == CHECK_UNCONFIRMED;
}

/* Saves the result as that effect on that state makes it, and completes `report`. */
static bool save_result(const JobWrite *write, const PartitionState *state, CheckEffect effect, CheckReport *report,
                        GError **error)
{
    Store *store = write->checker->store;
    TableResult *result = write->record->job->result;
    if (state->acceptance.id && !is_within_accepted(store, &state->acceptance, result, &report->within_accepted, error))
        return false;
    if (is_discarded(effect))
        return true;
    note_why_set_aside(result, effect, state);
    const bool passes_after_others = state->attempt.id && result->severity < SEVERITY_WARNING;
    if (passes_after_others && !note_deeper_incident(store, result, error))
        return false;
    return results_save(store, result, &write->context, &report->summary.id, error);
}

/* Under the write lock, in which `state` was read. */
static bool save_outcome(const JobWrite *write, PartitionState *state, CheckEffect effect, const CheckReport *report,
                         GError **error)
{
    const Checker *checker = write->checker;
    JobRecord *record = write->record;
    if (!tracked_advance(record->tracked, state, &(PartitionEvent){.kind = PARTITION_CHECKED, .check = report}, error))
        return false;
    if (is_discarded(effect)) {
        record->discarded = effect == CHECK_OVERTAKEN ? "another sync began during the check" : record->unconfirmed;
        return discarded_checks_add(checker->store, record->job->result, &write->context, record->discarded, error);
    }
    if (!save_sync(record, error))
        return false;
    if (!count_check(checker->store, record->job, error))
        return false;
    if (!plan_revisits(checker, record, error))
        return false;
    return queue_alerts(checker, record, state->acceptance.id != 0, error);
}

static bool write_check(JobWrite *write, GError **error)
{
    Store *store = write->checker->store;
    const TrackedPartition *tracked = write->record->tracked;
    const Job *job = write->record->job;
    if (write->tries == 0 && !history_causes_add(store, job->table, job->partition, job->waivers, job->result,
                                                 &write->context.usual_rows, error))
        return false;
    write->notes = job->result->notes->len;
    PartitionState before;
    if (!tracked_read(tracked, &before, error))
        return false;
    const int64_t now = clock_now();
    CheckReport report = report_of(&write->checker->options, write->record);
    const CheckEffect effect = partition_check_effect(&before, &report, &tracked->rules, now);
    if (!save_result(write, &before, effect, &report, error))
        return false;

    if (!store_lock(store, error))
        return false;
    PartitionState state;
    if (!tracked_read(tracked, &state, error))
        return false;
    write->start_again = state.acceptance.id != before.acceptance.id || state.verdict.id != before.verdict.id ||
                         partition_check_effect(&state, &report, &tracked->rules, now) != effect;
    if (write->start_again)
        return FAIL(error, ERROR_FAILED, "the partition's state has changed");
    return save_outcome(write, &state, effect, &report, error);
}

static bool write_job(Store *store, void *context, GError **error)
{
    JobWrite *write = context;
    if (write->tries >= UNLOCKED_TRIES && !store_lock(store, error))
        return false;
    if (!add_run(write->checker, error))
        return false;
    if (write->record->kind != KIND_SCHEMA)
        return write_check(write, error);
    int64_t id = 0;
    return results_save(store, write->record->job->result, &write->context, &id, error);
}

/* `*refusal` is set, and it returns true, if the history refused a value that the record cannot do without. */
static bool try_to_record(Checker *checker, JobRecord *record, GError **refusal, GError **error)
{
    JobWrite write = {.checker = checker, .record = record, .context = context_of(checker, record)};
    g_autofree char *digest = record->job->waivers ? settings_digest(record->job->table, record->job->waivers) : NULL;
    write.context.settings_digest = digest;
    for (;; write.tries++) {
        write.start_again = false;
        g_autoptr(GError) failure = NULL;
        if (store_transact_unlocked(checker->store, write_job, &write, &failure))
            return true;
        if (!write.start_again) {
            const bool refused = error_is(failure, ERROR_USAGE);
            g_propagate_error(refused ? refusal : error, g_steal_pointer(&failure));
            return refused;
        }
        g_ptr_array_set_size(record->job->result->notes, (gint)write.notes);
    }
}

bool record_job(Checker *checker, JobRecord *record, GError **error)
{
    table_links_add(record->job->table, record->job->partition, record->job->result);
    g_autoptr(GError) refusal = NULL;
    if (!try_to_record(checker, record, &refusal, error))
        return false;
    if (!refusal)
        return true;
    g_prefix_error(&refusal, "its result could not be recorded: ");
    result_fail(record->job->result, refusal);
    record->job->revisits = 0;
    record->kind = record->kind == KIND_FAILED_SYNC || record->kind == KIND_MISSED_DEADLINE ? KIND_CHECK : record->kind;
    g_autoptr(GError) second_refusal = NULL;
    if (!try_to_record(checker, record, &second_refusal, error))
        return false;
    if (second_refusal)
        g_warning("nothing could be recorded or alerted for %s: %s", record->job->result->table,
                  second_refusal->message);
    return true;
}

bool record_discarded(Checker *checker, const JobRecord *record, const char *reason, GError **error)
{
    const CheckContext context = context_of(checker, record);
    if (!add_run(checker, error))
        return false;
    return discarded_checks_add(checker->store, record->job->result, &context, reason, error);
}

typedef struct {
    const Checker *checker;
    TableResult *failure;
} FailureWrite;

static bool write_failure(Store *store, void *context, GError **error)
{
    const FailureWrite *write = context;
    const Checker *checker = write->checker;
    const CheckContext failed_check = {.run_id = checker->run_id, .usual_rows = COUNT_UNKNOWN};
    int64_t id = 0;
    if (!add_run(checker, error))
        return false;
    if (!results_save(store, write->failure, &failed_check, &id, error))
        return false;
    return alerts_record_result(checker->config, store, write->failure, checker->options.quiet, error);
}

bool record_failure(Checker *checker, TableResult *failure, GError **error)
{
    failure->started_at = clock_now();
    return store_transact(checker->store, write_failure, &(FailureWrite){.checker = checker, .failure = failure},
                          error);
}
