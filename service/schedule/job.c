/* One partition, under its lease: from its signal to its verdict. */
#include "common/clock.h"
#include "common/units.h"
#include "service/schedule/check_request.h"
#include "service/schedule/gate_state.h"
#include "service/schedule/record.h"
#include "service/schedule/timetable.h"

typedef struct {
    Checker *checker;
    Job *job;
    Progress *progress;
    Signal signal;
    bool signal_known; /* false if --force went on without Redis */
    PartitionState state;
    bool compared;
} Attempt;

static void begin_result(const Attempt *attempt)
{
    Job *job = attempt->job;
    result_free(job->result);
    job->result = result_new(&job->table->spec, &job->partition);
    job->result->started_at = clock_now();
    if (attempt->checker->options.level)
        job->result->level = attempt->checker->options.level;
}

/* Tick and revisits have nothing to say of a partition that is not ready. */
static bool wait_because(const Attempt *attempt, const char *reason)
{
    if (attempt->checker->options.only_if_due || attempt->job->revisit) {
        g_clear_pointer(&attempt->job->result, result_free);
        return true;
    }
    begin_result(attempt);
    attempt->job->result->status = STATUS_WAITING;
    result_note(attempt->job->result, "%s", reason);
    return true;
}

/* The history has the verdict, and the next tick sets the key, so a failure here is only worth a warning. */
static void publish(const Attempt *attempt)
{
    const Checker *checker = attempt->checker;
    const Job *job = attempt->job;
    g_autoptr(GError) error = NULL;
    if (checker->signals && attempt->signal_known &&
        !gate_state_publish(checker->store, checker->signals, job->table, job->partition, &attempt->signal, &error))
        g_warning("the verdict on %s is recorded, but not in Redis: %s", job->table->spec.id, error->message);
}

static bool conclude(const Attempt *attempt, CheckKind kind, GError **error)
{
    Record record = {attempt->job, &attempt->signal, attempt->checker->options.schema_only ? KIND_SCHEMA : kind,
                     attempt->state.revisit_as_of};
    if (!record_job(attempt->checker, &record, error))
        return false;
    publish(attempt);
    return true;
}

static bool fail_on_redis(Attempt *attempt, const GError *cause, GError **error)
{
    begin_result(attempt);
    result_fail(attempt->job->result, cause);
    attempt->job->result->unreachable = g_strdup("signals");
    attempt->signal_known = false;
    return conclude(attempt, KIND_CHECK, error);
}

static void raise_sync_problem(const Job *job, const char *finding)
{
    job->result->status = STATUS_WAITING;
    result_raise(job->result, severity_of_failure(job->table->spec.level), "%s", finding);
}

/* A signal that is not valid, or that reports a failure, is recorded once. */
static bool report_signal(const Attempt *attempt, GError **error)
{
    Job *job = attempt->job;
    bool known = gate_state_is_current(&attempt->state, &attempt->signal);
    if (known && (attempt->checker->options.only_if_due || job->revisit)) {
        publish(attempt);
        return record_not_due(attempt->checker, job, &attempt->state, error);
    }
    begin_result(attempt);
    if (attempt->signal.status == SIGNAL_INVALID) {
        g_autofree char *key = signals_key(attempt->checker->signals, job->table->spec.id, job->partition);
        g_autoptr(GError) cause = NULL;
        error_set(&cause, ERROR_USAGE, "the signal at %s is not valid: %s", key, attempt->signal.problem);
        result_fail(job->result, cause);
        return known || conclude(attempt, KIND_CHECK, error);
    }
    raise_sync_problem(job, gate_state_signal_obstacle(&attempt->signal));
    return known || conclude(attempt, KIND_FAILED_SYNC, error);
}

/* A partition that has had a verdict, or whose failure is known, has not missed its deadline. */
static bool report_lateness(const Attempt *attempt, GError **error)
{
    Job *job = attempt->job;
    const PartitionState *state = &attempt->state;
    int64_t deadline = timetable_deadline(job->table, job->partition);
    bool unheard_of = !state->check_id || (state->status == STATUS_ERROR && !*state->sync_id);
    if (!deadline || clock_now() < deadline || !unheard_of || !state->due_at || state->due_at > clock_now())
        return record_not_due(attempt->checker, job, state, error);
    g_autofree char *time = instant_local_text(deadline, job->table->spec.timezone);
    begin_result(attempt);
    g_autofree char *finding = g_strdup_printf(
        "%s at the deadline, %.16s",
        attempt->signal.status == SIGNAL_RUNNING ? "the sync was still running" : "there was no signal", time);
    raise_sync_problem(job, finding);
    return conclude(attempt, KIND_MISSED_DEADLINE, error);
}

/* A partition from before the table's first check, which the target does not have, was never meant to be there. */
static bool conclude_revisit(const Attempt *attempt, GError **error)
{
    Job *job = attempt->job;
    bool expected = job->result->rows.side[TARGET] != 0 || attempt->signal.status == SIGNAL_SUCCESS;
    if (!expected &&
        !partitions_any_checked_up_to(attempt->checker->store, job->table->spec.id, job->partition, &expected, error))
        return false;
    if (expected)
        return conclude(attempt, KIND_REVISIT, error);
    g_clear_pointer(&job->result, result_free);
    return record_not_due(attempt->checker, job, &attempt->state, error);
}

static bool compare(Attempt *attempt, GError **error)
{
    Checker *checker = attempt->checker;
    Job *job = attempt->job;
    if (!comparison_resume(checker, job, &attempt->signal, &job->result, error))
        return false;
    if (job->result) {
        publish(attempt);
        return true;
    }
    attempt->compared = true;
    job->result = comparison_run(checker, job, &attempt->signal, &attempt->state, attempt->progress, error);
    if (!job->result || job->result->interrupted)
        return job->result != NULL;

    /* A sync that began while the rows were read may have shown half of its work. */
    if (job->table->signal && !checker->options.force) {
        Signal after;
        g_autoptr(GError) cause = NULL;
        if (!signals_read(checker->signals, job->table->spec.id, job->partition, &after, &cause))
            return fail_on_redis(attempt, cause, error);
        if (strcmp(after.sync_id, attempt->signal.sync_id) != 0)
            return wait_because(attempt, after.status == SIGNAL_NONE ? "its signal left Redis during the check"
                                                                     : "another sync began during the check");
    }
    return job->revisit ? conclude_revisit(attempt, error) : conclude(attempt, KIND_CHECK, error);
}

/*
 * A revisit compares with the source, so it ends where the source stops showing the partition. It also leaves alone
 * a partition that is known to be waiting for its own sync.
 */
static bool can_revisit(const Attempt *attempt)
{
    const Job *job = attempt->job;
    const PartitionState *state = &attempt->state;
    return job->table->revisit && state->revisit_as_of && !(state->check_id && state->status == STATUS_WAITING) &&
           !comparison_baseline_reason(job->table, job->partition) && timetable_includes(job->table, job->partition);
}

/* For tick, when the signal is one of success, or there is none. */
static bool perform_if_due(Attempt *attempt, GError **error)
{
    Job *job = attempt->job;
    const PartitionState *state = &attempt->state;
    bool signalled = attempt->signal.status == SIGNAL_SUCCESS;
    bool unchecked = !gate_state_is_current(state, &attempt->signal) || state->shallow;
    if (signalled && unchecked && timetable_includes(job->table, job->partition))
        return clock_now() < timetable_check_time(job->table, job->partition) || compare(attempt, error);

    bool due = state->due_at && state->due_at <= clock_now();
    bool ready = signalled || !job->table->signal;
    bool retry = state->attempts > 0 && state->kind == KIND_CHECK;
    bool scheduled = !job->table->signal && !state->revisit_as_of;
    if (due && ready && (retry || scheduled))
        return compare(attempt, error);
    job->revisit = due && can_revisit(attempt);
    if (job->revisit)
        return compare(attempt, error);
    if (signalled)
        publish(attempt);
    return ready ? record_not_due(attempt->checker, job, state, error) : report_lateness(attempt, error);
}

static bool perform(Attempt *attempt, GError **error)
{
    Checker *checker = attempt->checker;
    const Job *job = attempt->job;
    const CheckOptions *options = &checker->options;
    g_autoptr(GError) cause = NULL;
    attempt->signal_known = !job->table->signal || signals_read(checker->signals, job->table->spec.id, job->partition,
                                                                &attempt->signal, &cause);
    if (!partitions_read(checker->store, job->table->spec.id, job->partition, &attempt->state, error))
        return false;
    if (job->revisit && !can_revisit(attempt))
        return record_not_due(checker, job, &attempt->state, error);
    if (options->force)
        return compare(attempt, error);
    if (!attempt->signal_known)
        return fail_on_redis(attempt, cause, error);

    SignalStatus status = attempt->signal.status;
    if (status == SIGNAL_FAILED || status == SIGNAL_INVALID)
        return report_signal(attempt, error);
    if (options->only_if_due)
        return status == SIGNAL_RUNNING ? report_lateness(attempt, error) : perform_if_due(attempt, error);
    bool ready = status == SIGNAL_SUCCESS || (status == SIGNAL_NONE && (!job->table->signal || job->revisit));
    return ready ? compare(attempt, error) : wait_because(attempt, gate_state_signal_obstacle(&attempt->signal));
}

bool job_perform(Checker *checker, Job *job, Progress *progress, GError **error)
{
    Attempt attempt = {.checker = checker, .job = job, .progress = progress, .signal = signal_none()};
    char label[PARTITION_LABEL_SIZE];
    g_autofree char *lease =
        g_strjoin(" ", "partition", partition_label(job->partition, label), job->table->spec.id, NULL);
    bool taken = false;
    if (!store_lease(checker->store, lease, &taken, error))
        return false;
    if (!taken)
        return wait_because(&attempt, "another run holds the partition");
    bool performed = perform(&attempt, error);
    store_release(checker->store, lease);
    job->compared = attempt.compared;
    return performed;
}
