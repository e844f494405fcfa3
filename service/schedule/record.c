#include "service/schedule/record.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/history/runs.h"
#include "service/schedule/gate_state.h"
#include "service/schedule/history_causes.h"
#include "service/schedule/timetable.h"

/* The wait doubles up to six hours, so a check is given up after about a week. */
enum { MAX_ATTEMPTS = 36, MAX_DOUBLINGS = 20 };
#define LONGEST_BACK_OFF (6 * G_TIME_SPAN_HOUR)

typedef struct {
    Checker *checker;
    const Record *record;
    TableResult *failure;
    const Job *job;
    const PartitionState *seen;
} Writing;

static bool add_run(const Checker *checker, GError **error)
{
    return runs_add(checker->store, checker->run_id, checker->command, checker->started_at, checker->resume_key, error);
}

static bool is_quiet(const Checker *checker, const Record *record)
{
    return checker->options.quiet || (record->signal->quiet && record->kind != KIND_REVISIT);
}

static bool is_verdict(const TableResult *result)
{
    return result->status == STATUS_MATCH || result->status == STATUS_DIFFER;
}

/* A look that could not have seen the fault does not clear a partition that the same sync left bad. */
static bool is_outranked(const TableResult *result, const PartitionState *state, const Signal *signal)
{
    bool same_data = state->check_id && strcmp(state->sync_id, signal->sync_id) == 0;
    bool saw_less = result->level < MIN(state->level, result->configured_level) || result->sampled < 1 ||
                    (state->read_source && g_strcmp0(result->method, "signal") == 0);
    return same_data && saw_less && state->status == STATUS_DIFFER && is_verdict(result) &&
           result->severity <= state->severity;
}

static bool is_shallow(const CheckOptions *options, const Job *job)
{
    const TableSpec *spec = &job->table->spec;
    bool asked_less =
        (options->level && options->level < spec->level) || (options->sample > 0 && options->sample < spec->sample);
    return asked_less && job->result->severity < SEVERITY_WARNING;
}

static void plan_next_look(const Checker *checker, const Record *record, PartitionState *state)
{
    bool failed = record->job->result->status == STATUS_ERROR;
    bool same_sync = strcmp(state->sync_id, record->signal->sync_id) == 0;
    state->attempts = failed ? (same_sync ? state->attempts : 0) + 1 : 0;
    if (state->revisit_as_of != record->revisit_as_of)
        return; /* a later sync asked for another revisit while this check ran */
    bool worth_retrying =
        failed && state->attempts < MAX_ATTEMPTS && !checker->options.quiet && record->signal->status != SIGNAL_INVALID;
    GTimeSpan first = checker->config->tick.retry_after;
    GTimeSpan wait = worth_retrying ? first << MIN(state->attempts - 1, MAX_DOUBLINGS) : 0;
    state->due_at = worth_retrying ? clock_now() + MIN(wait, MAX(first, LONGEST_BACK_OFF)) : 0;
}

/* Only the newest partition's sync is taken to bring updates: a backfill of an old one says nothing of its neighbours.
 */
static bool plan_revisits(const Checker *checker, const Record *record, GError **error)
{
    Job *job = record->job;
    const TableConfig *table = job->table;
    if (!table->revisit || record->kind != KIND_CHECK || !is_verdict(job->result) || record->signal->quiet)
        return true;
    WatchedTable watched;
    if (!watched_read(checker->store, table->spec.id, &watched, error))
        return false;
    if (strcmp(watched.newest_partition, job->result->partition) > 0)
        return true;
    job->revisits = table->revisit / (table->spec.grain == GRAIN_HOUR ? G_TIME_SPAN_HOUR : G_TIME_SPAN_DAY);
    int64_t as_of = job->result->as_of ? job->result->as_of : job->result->started_at;
    for (int64_t back = 1; back <= job->revisits; back++) {
        Partition earlier = partition_add(job->partition, -back);
        PartitionState state;
        if (!partitions_read(checker->store, table->spec.id, earlier, &state, error))
            return false;
        state.revisit_as_of = as_of;
        state.due_at = checker->options.quiet ? state.due_at : clock_now();
        if (!partitions_write(checker->store, table->spec.id, earlier, &state, error))
            return false;
    }
    return true;
}

static bool queue_alerts(const Checker *checker, const Record *record, GError **error)
{
    const Job *job = record->job;
    if (record->kind != KIND_FAILED_SYNC && record->kind != KIND_MISSED_DEADLINE)
        return alerts_record_result(checker->config, checker->store, job->result, is_quiet(checker, record), error);
    SyncProblem problem = record->kind == KIND_FAILED_SYNC ? SYNC_PROBLEM_FAILED : SYNC_PROBLEM_LATE;
    return is_quiet(checker, record) ||
           alerts_record_sync_problem(checker->config, checker->store, &job->table->spec, job->partition, problem,
                                      job->result->findings->pdata[0], error);
}

static bool note_sync(Store *store, const Job *job, const Signal *signal, GError **error)
{
    return (signal->status != SIGNAL_SUCCESS && signal->status != SIGNAL_FAILED) ||
           partitions_note_sync(store, job->table->spec.id, job->partition, signal,
                                timetable_end(job->table, job->partition),
                                timetable_deadline(job->table, job->partition), error);
}

static bool write_job(Store *store, void *context, GError **error)
{
    const Checker *checker = ((Writing *)context)->checker;
    const Record *record = ((Writing *)context)->record;
    const Job *job = record->job;
    const char *id = job->table->spec.id;
    CheckContext facts = {checker->run_id, record->kind, signal_sync_id(record->signal), job->table->spec.reason,
                          COUNT_UNKNOWN};
    PartitionState state;
    if (!add_run(checker, error) || !partitions_read(store, id, job->partition, &state, error))
        return false;
    if (record->kind == KIND_SCHEMA)
        return results_save(store, job->result, &facts, &state.check_id, error);
    if (!patterns_apply(store, job->table, job->partition, job->result, &facts.usual_rows, error) ||
        !note_sync(store, job, record->signal, error))
        return false;

    bool outranked = is_outranked(job->result, &state, record->signal) && !checker->options.only_if_due;
    bool needless = is_shallow(&checker->options, job) && gate_state_is_current(&state, record->signal) &&
                    state.status == STATUS_MATCH && !state.shallow;
    if (outranked)
        result_note(job->result, "this check saw less than the last one, whose %s verdict still stands",
                    severity_name(state.severity));
    if (!results_save(store, job->result, &facts, &state.check_id, error) ||
        (job->result->status != STATUS_WAITING && !plan_revisits(checker, record, error)) ||
        !watched_count_check(store, id, job->partition, error))
        return false;
    state.shallow = is_shallow(&checker->options, job);
    plan_next_look(checker, record, &state);
    return outranked || needless ||
           (partitions_write(store, id, job->partition, &state, error) && queue_alerts(checker, record, error));
}

bool record_job(Checker *checker, const Record *record, GError **error)
{
    return store_transact(checker->store, write_job, &(Writing){.checker = checker, .record = record}, error);
}

static bool write_failure(Store *store, void *context, GError **error)
{
    const Writing *writing = context;
    const Checker *checker = writing->checker;
    CheckContext facts = {.run_id = checker->run_id, .usual_rows = COUNT_UNKNOWN};
    int64_t id = 0;
    return add_run(checker, error) && results_save(store, writing->failure, &facts, &id, error) &&
           alerts_record_result(checker->config, store, writing->failure, checker->options.quiet, error);
}

bool record_failure(Checker *checker, TableResult *failure, GError **error)
{
    failure->started_at = clock_now();
    return store_transact(checker->store, write_failure, &(Writing){.checker = checker, .failure = failure}, error);
}

static bool write_not_due(Store *store, void *context, GError **error)
{
    const Writing *writing = context;
    const Job *job = writing->job;
    PartitionState state;
    if (!partitions_read(store, job->table->spec.id, job->partition, &state, error))
        return false;
    if (state.due_at != writing->seen->due_at)
        return true;
    state.due_at = 0;
    return partitions_write(store, job->table->spec.id, job->partition, &state, error);
}

bool record_not_due(Checker *checker, const Job *job, const PartitionState *seen, GError **error)
{
    return !seen->due_at || seen->due_at > clock_now() ||
           store_transact(checker->store, write_not_due, &(Writing){.job = job, .seen = seen}, error);
}
