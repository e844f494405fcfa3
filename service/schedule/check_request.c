#include "service/schedule/check_request.h"

#include "checks/run/check.h"
#include "common/clock.h"
#include "common/names.h"
#include "common/units.h"
#include "service/alerts/alerts.h"
#include "service/history/recheck_queries.h"
#include "service/history/runs.h"
#include "service/history/waivers.h"
#include "service/schedule/settings_digest.h"
#include "service/schedule/snapshots.h"
#include "service/schedule/timetable.h"

#include <inttypes.h>

int64_t sync_as_of(const TableConfig *table, const Signal *signal, const PartitionState *state)
{
    int64_t as_of = signal->status == SIGNAL_SUCCESS ? signal->as_of : 0;
    if (!table->signal && table->lag >= 0)
        as_of = clock_now() - table->lag;
    return table->revisit ? MAX(as_of, state->revisit_as_of) : as_of;
}

const char *signal_baseline_reason(const TableConfig *table, Partition partition)
{
    if (table->baseline == BASELINE_NONE)
        return NULL;
    if (table->baseline == BASELINE_SIGNAL)
        return "the table has baseline = \"signal\"";
    return clock_now() > timetable_source_until(table, partition) ? "the partition is older than max_age" : NULL;
}

static CheckRequest make_request(const Checker *checker, const Job *job, const TableSpec *spec)
{
    CheckRequest request = check_request_default(spec, &job->partition);
    if (checker->options.level)
        request.level = checker->options.level;
    request.schema_only = checker->options.schema_only;
    request.waivers = job->waivers;
    request.counts_nulls = job->table->learn;
    request.waiting_rules = (const char *const *)job->waiting_rules;
    return request;
}

/* Whether tick repeats a verdict on the same sync, because the table's settings or waivers have changed. */
static bool is_recheck(const Checker *checker, const Signal *signal, const PartitionState *state)
{
    return checker->options.only_if_due && state->recheck && state->verdict.id &&
           g_str_equal(state->verdict.sync_id, signal->sync_id);
}

static void apply_sync(CheckRequest *request, const Checker *checker, const Job *job, const Signal *signal,
                       const PartitionState *state)
{
    const CheckOptions *options = &checker->options;
    request->baseline_reason = options->schema_only ? NULL : signal_baseline_reason(job->table, job->partition);
    if (options->as_of)
        request->as_of = options->as_of;
    else if (!options->force || job->revisit || !job->table->signal)
        request->as_of = sync_as_of(job->table, signal, state);

    /* A recheck may come long after the check that it repeats, and must not blame the sync for changes since then. */
    if (!request->as_of && is_recheck(checker, signal, state))
        request->as_of = state->verdict.as_of ? state->verdict.as_of : state->verdict.started_at;

    /* Once later syncs have written to the partition, its own sync's count no longer describes it. */
    bool rewritten = job->table->revisit && state->revisit_as_of > signal->as_of;
    if (signal->status == SIGNAL_SUCCESS && (request->baseline_reason || !(options->force || rewritten)))
        request->signal_rows = signal->rows;
}

/* A count that the record has already been held against is part of its verdict. */
static void apply_record(CheckRequest *request, const LoadedRecord *record)
{
    request->record = (SnapshotRecord){.result = record->result, .digest_layout = record->digest_layout};
    const Metric *signalled = result_find_metric(record->result, "signal_rows");
    if (signalled && signalled->value[SOURCE] &&
        g_ascii_strtoll(signalled->value[SOURCE], NULL, 10) == request->signal_rows)
        request->signal_rows = COUNT_UNKNOWN;
}

static const char *metric_at(const TableResult *result, const char *name, Side side)
{
    const Metric *metric = result_find_metric(result, name);
    return metric ? metric->value[side] : NULL;
}

/* Whether `today` is no better than `on_record`, and owes that to a source that has changed, as far as can be told. */
static bool blames_later_changes(const TableResult *today, const TableResult *on_record)
{
    if (today->status == STATUS_ERROR || on_record->status == STATUS_ERROR || on_record->severity < SEVERITY_WARNING ||
        result_find_cause(on_record, "rewritten"))
        return false;
    const char *layout = metric_at(today, "digest_layout", SOURCE);
    if (!layout || g_strcmp0(layout, metric_at(on_record, "digest_layout", SOURCE)) != 0)
        return today->severity > on_record->severity;
    return today->severity >= on_record->severity &&
           g_strcmp0(metric_at(today, "digest", SOURCE), metric_at(on_record, "digest", SOURCE)) != 0;
}

/*
 * A snapshot's source moves on after its check. So today's settings and waivers are first applied to that check's
 * record, and the source is read only if that does not pass. `*result` stays NULL if the record has no digest.
 */
static bool recheck_snapshot(Checker *checker, const CheckRequest *request, TableResult **result, GError **error)
{
    g_auto(LoadedRecord) record = {0};
    if (!snapshot_load_record(checker->store, request->table, *request->partition, &record, error))
        return false;
    if (!record.digest_layout)
        return true;
    CheckRequest by_record = *request;
    apply_record(&by_record, &record);
    by_record.record.is_newest = true;
    g_autoptr(TableResult) on_record = check_table(checker->budget, &by_record);
    const bool is_deep_enough = on_record->level >= request->level;
    const bool passes = is_deep_enough && on_record->status == STATUS_MATCH && on_record->severity < SEVERITY_WARNING;
    g_autoptr(TableResult) today = passes ? NULL : check_table(checker->budget, request);
    *result = passes || (is_deep_enough && blames_later_changes(today, on_record)) ? g_steal_pointer(&on_record)
                                                                                   : g_steal_pointer(&today);
    return true;
}

/* Sets job->waivers too, in the same round trip. */
static bool read_table_state(Store *store, Job *job, WatchedTable *watched, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    watched_ask(statements, job->table->spec.id);
    waivers_ask_in_force(statements, job->table->spec.id, clock_now());
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return false;
    *watched = watched_from_rows(answers->pdata[0]);
    job->waivers = waivers_read(answers->pdata[1]);
    return true;
}

TableResult *job_compare(Checker *checker, Job *job, const Signal *signal, const PartitionState *state,
                         Progress *progress, GError **error)
{
    TableSpec spec = job->table->spec;
    if (checker->options.sample > 0)
        spec.sample = checker->options.sample;
    WatchedTable watched;
    if (!read_table_state(checker->store, job, &watched, error))
        return NULL;
    bool whole = false;
    char label[PARTITION_LABEL_SIZE];
    if (spec.sample < 1 && checker->options.sample == 0 &&
        !alerts_need_whole_check(checker->store, spec.id, partition_label(job->partition, label), &whole, error))
        return NULL;
    if (whole)
        spec.sample = 1;

    CheckRequest request = make_request(checker, job, &spec);
    apply_sync(&request, checker, job, signal, state);
    SnapshotAge age = SNAPSHOT_CURRENT;
    g_auto(LoadedRecord) record = {0};
    if (!request.schema_only && !spec.rules_only &&
        !snapshot_age(checker->store, &spec, job->partition, state, job->has_later, &age, error))
        return NULL;
    if (age == SNAPSHOT_SUPERSEDED && !snapshot_load_record(checker->store, &spec, job->partition, &record, error))
        return NULL;
    /* The full check that tick owes after a shallow one cannot rest on that one. */
    const bool shallow = record.result && snapshot_record_is_shallow(record.result, &job->table->spec, state);
    const bool needs_source = checker->options.force || (shallow && checker->options.only_if_due);
    if (record.result && !request.baseline_reason && !needs_source)
        apply_record(&request, &record);
    job->shallow_record = shallow && request.record.result;
    g_autofree char *token =
        g_strdup_printf("%s %s %" PRId64 " %" PRId64 " %" PRId64 " %g %s", checker->config->digest, signal->sync_id,
                        state->revisit_as_of, state->attempt.id, state->requested_at, spec.sample,
                        checker->options.fresh ? checker->run_id : "");
    request.rotation = (uint64_t)watched.check_count;
    request.resume_dir = checker->resume_dir;
    request.resume_token = token;
    request.horizon = &job->horizon;
    request.progress = progress;

    int64_t started_at = clock_now();
    g_autoptr(TableResult) result = NULL;
    const bool repeats_fault =
        is_recheck(checker, signal, state) && (state->verdict.severity >= SEVERITY_WARNING || state->verdict.waived);
    if (repeats_fault && spec_is_snapshot(&spec) && request_reads_source(&request) &&
        !recheck_snapshot(checker, &request, &result, error))
        return NULL;
    if (!result)
        result = check_table(checker->budget, &request);
    result->started_at = started_at;
    if (!snapshot_save_layout(checker->store, result, error))
        return NULL;
    if (age != SNAPSHOT_CURRENT && !request.record.result && !request.baseline_reason)
        result_note(result, "this is an old snapshot, and it was compared with the source as it is today");
    if (job->shallow_record)
        result_note(result, "its record saw less than the table's settings ask, so it cannot open the gate");
    if (job->revisit && result->status != STATUS_ERROR && !request.record.result) {
        g_autofree char *time = instant_local_text(request.as_of, spec.timezone);
        result_note(result, "revisited, against the later sync of %s", time);
    }
    return g_steal_pointer(&result);
}

/* The source's columns and every schema finding, as one text that changes if either side's definition does. */
static char *describe_schema(const TableResult *result)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(0, NULL, true);
    g_ptr_array_extend(parts, result->covered, NULL, NULL);
    g_ptr_array_extend(parts, result->uncovered, NULL, NULL);
    for (guint i = 0; i < result->schema->len; i++)
        g_ptr_array_add(parts, ((SchemaFinding *)result->schema->pdata[i])->message);
    g_ptr_array_sort(parts, name_compare_indirect);
    return parts->len ? g_strjoinv("\n", (char **)parts->pdata) : g_strdup("");
}

static bool has_same_schema(Checker *checker, const Job *job, const TableResult *earlier)
{
    CheckRequest request = make_request(checker, job, &job->table->spec);
    request.schema_only = true;
    g_autoptr(TableResult) present = check_table(checker->budget, &request);
    g_autofree char *then = describe_schema(earlier);
    g_autofree char *now = describe_schema(present);
    return present->status != STATUS_ERROR && strcmp(then, now) == 0;
}

static bool has_same_waivers(Checker *checker, const Job *job, int64_t check_id, bool *same, GError **error)
{
    g_autoptr(GPtrArray) waivers = waivers_in_force(checker->store, job->table->spec.id, clock_now(), error);
    if (!waivers)
        return false;
    g_autofree char *digest = settings_digest(job->table, waivers);
    return rechecks_was_checked_under(checker->store, check_id, digest, same, error);
}

bool job_resume_result(Checker *checker, const Job *job, const Signal *signal, TableResult **result, GError **error)
{
    char label[PARTITION_LABEL_SIZE];
    int64_t check_id = 0;
    if (checker->resumed &&
        !runs_find_verdict(checker->store, checker->run_id, job->table->spec.id, partition_label(job->partition, label),
                           signal_sync_id(signal), &check_id, error))
        return false;
    bool same_waivers = false;
    if (check_id && !has_same_waivers(checker, job, check_id, &same_waivers, error))
        return false;
    if (!same_waivers)
        return true;
    g_autoptr(TableResult) earlier = results_load(checker->store, check_id, error);
    if (!earlier)
        return false;
    if (has_same_schema(checker, job, earlier)) {
        g_autofree char *time = instant_local_text(earlier->started_at, job->table->spec.timezone);
        result_note(earlier, "resumed: checked at %s, before the run was stopped (--fresh checks it again)", time);
        earlier->resumed = true;
        *result = g_steal_pointer(&earlier);
    }
    return true;
}
