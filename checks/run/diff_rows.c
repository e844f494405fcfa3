#include "checks/run/diff_rows.h"

#include "checks/match/refetch.h"
#include "checks/plan/sql_text_form.h"
#include "checks/pushdown/pushdown.h"
#include "checks/verdict/causes.h"
#include "checks/verdict/grade.h"
#include "common/format.h"
#include "common/interrupt.h"

/* Up to this many differing keys of each kind are looked up; past it, the tables are scanned again. */
enum { KEYS_FOR_LOOKUP = 10000 };

typedef struct {
    ResourceBudget *engine;
    const Plan *plan;
    const JudgeListener *listener;
    TableResult *result;
    Spill *spill;
    Pass pass;
    Pushdown *pushdown;
    Checkpoint *checkpoint;
    Reading readings[SIDES];
    Evidence evidence;
} Examination;

static int64_t flight_start(const Plan *plan)
{
    return plan->updated != NO_COLUMN ? plan->request.as_of : 0;
}

static bool must_resolve(const Plan *plan)
{
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++)
        if (plan_column(plan, i)->pairing->rule.tolerance != NULL)
            return true;
    return plan->for_repair || plan->spec->recheck > 0;
}

static bool sums_spare_extra_rows(const Plan *plan)
{
    return judge_sets_extra_apart(plan->spec) && tally_width(plan) > 0;
}

bool examine_may_resolve(const Plan *plan)
{
    return plan_matches_rows(plan) && (must_resolve(plan) || flight_start(plan) != 0 || sums_spare_extra_rows(plan));
}

static guint sample_size(const Plan *plan)
{
    return MAX(plan->spec->max_differences, EXAMINED_ROWS);
}

/* On a cluster a failed checksum query is an error, since streaming the whole table instead might never end. */
static bool try_pushdown(Examination *exam, GError **error)
{
    g_autofree char *why_not = NULL;
    g_autoptr(GError) failure = NULL;
    if (!pushdown_prepare(exam->engine, exam->plan, &exam->pushdown, &why_not, error))
        return false;
    if (exam->pushdown != NULL && !pushdown_compare(exam->pushdown, exam->engine, &failure)) {
        if (pushdown_reads_a_cluster(exam->plan) || !error_is_refusal(failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        g_clear_pointer(&exam->pushdown, pushdown_free);
    }
    if (exam->pushdown == NULL)
        result_note(exam->result, "streamed, not pushed down: %s", failure != NULL ? failure->message : why_not);
    else if (exam->pushdown->recipe.hash == HASH_CRC32)
        result_note(exam->result, "rows were cleared by CRC32, which suits spot checks only");
    return true;
}

static bool read_first_pass(Examination *exam, GError **error)
{
    const Pushdown *pushdown = exam->pushdown;
    g_free(exam->result->method);
    exam->result->method = g_strdup(pushdown != NULL ? "pushdown" : "stream");
    if (pushdown != NULL && !pushdown->streams_all) {
        exam->pass.narrow = pushdown_narrow;
        exam->pass.context = pushdown;
    }
    if (pushdown == NULL)
        exam->checkpoint = checkpoint_open(&exam->pass);
    else if (pushdown->streamed_buckets == 0)
        return true;
    return scan(&exam->pass, (Reading *[]){&exam->readings[SOURCE], &exam->readings[TARGET]}, exam->checkpoint, error);
}

static bool survey_rows(Examination *exam, GError **error)
{
    const Plan *plan = exam->plan;
    const bool may_resolve = examine_may_resolve(plan);
    return read_first_pass(exam, error) &&
           survey_match(&exam->evidence.survey, &exam->pass, exam->readings,
                        may_resolve ? MAX(sample_size(plan), KEYS_FOR_LOOKUP) : sample_size(plan), may_resolve, error);
}

/* A row left over may repeat, in another spelling, a key whose bucket was cleared. A cluster is too large to look. */
static bool may_hide_repeats(const Examination *exam)
{
    const int64_t *rows = exam->evidence.survey.kind;
    return exam->pass.narrow != NULL && !pushdown_reads_a_cluster(exam->plan) &&
           ((rows[ROW_MISSING] > 0 && spelling_key_varies(exam->plan, SOURCE)) ||
            (rows[ROW_EXTRA] > 0 && spelling_key_varies(exam->plan, TARGET)));
}

static bool survey_by_best_method(Examination *exam, GError **error)
{
    if ((pushdown_is_wanted(exam->plan) && !try_pushdown(exam, error)) || !survey_rows(exam, error))
        return false;
    if (!may_hide_repeats(exam))
        return true;
    result_note(exam->result, "streamed, not pushed down: the rows left over may repeat a key in another spelling");
    g_clear_pointer(&exam->pushdown, pushdown_free);
    exam->pass.narrow = NULL;
    exam->pass.context = NULL;
    survey_clear(&exam->evidence.survey);
    exam->evidence.survey = (Survey){0};
    for (Side side = SOURCE; side < SIDES; side++) {
        reading_clear(&exam->readings[side]);
        exam->readings[side] = reading_empty(exam->plan, side, exam->spill);
    }
    return survey_rows(exam, error);
}

static bool source_changed_since(const Examination *exam, int64_t as_of)
{
    const Plan *plan = exam->plan;
    const Canon latest = measures_peak(&exam->evidence.measures, PEAK_UPDATED, SOURCE);
    if (latest.kind != CANON_MOMENT || !plan_column(plan, (size_t)plan->updated)->comparison.options.same_zone)
        return true;
    const bool wall =
        plan_column(plan, (size_t)plan->updated)->comparison.wall_clock && moment_is_finite(latest.moment);
    const int64_t seconds =
        wall ? zone_to_utc(plan_relation(plan, SOURCE, 0)->zone, latest.moment.seconds) : latest.moment.seconds;
    return moment_compare((Moment){seconds, latest.moment.picos}, moment_from_micros(as_of)) > 0;
}

/* Judging every differing row is spared where it could not change the survey's counts or the sums. */
static bool needs_resolving(const Examination *exam)
{
    const Plan *plan = exam->plan;
    const Survey *survey = &exam->evidence.survey;
    if (!examine_may_resolve(plan))
        return false;
    if (must_resolve(plan) || (survey->kind[ROW_EXTRA] > 0 && sums_spare_extra_rows(plan)) ||
        (survey->kind[ROW_CHANGED] > 0 && plan->role_end[ROLE_MEASURED] > plan->role_end[ROLE_HASHED]))
        return true;
    return flight_start(plan) != 0 &&
           (source_changed_since(exam, flight_start(plan)) ||
            (survey->orphan_rows > 0 && relation_is_filtered(plan_relation(plan, SOURCE, 0))));
}

static bool hear_row(void *context, const Record *record, GError **error)
{
    const JudgeListener *listener = ((const Examination *)context)->listener;
    return listener == NULL || listener->row(listener->context, record, error);
}

static bool hear_pair(void *context, const Judged *pair, GError **error)
{
    Examination *exam = context;
    examples_add(&exam->evidence.examples, pair);
    return exam->listener == NULL || exam->listener->pair(exam->listener->context, pair, error);
}

static bool hear_end(void *context, GError **error)
{
    const JudgeListener *listener = ((const Examination *)context)->listener;
    return listener == NULL || listener->end_key(listener->context, error);
}

static bool read_second_pass(Examination *exam, GError **error)
{
    const Plan *plan = exam->plan;
    Evidence *evidence = &exam->evidence;
    const int64_t as_of = evidence->resolved ? flight_start(plan) : 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS && !evidence->resolved; kind++) {
        evidence->survey.keys[kind].limit = sample_size(plan);
        best_finish(&evidence->survey.keys[kind]);
        g_clear_pointer(&evidence->survey.all_keys, key_filter_free);
    }
    Reading details[SIDES] = {reading_empty(plan, SOURCE, exam->spill), reading_empty(plan, TARGET, exam->spill)};
    Pile *const graded[SIDES] = {exam->readings[SOURCE].harvest.measures, exam->readings[TARGET].harvest.measures};
    const Refetch request = {&exam->pass, &evidence->survey, plan->spec->recheck > 0, as_of};
    const bool ok =
        interrupt_sleep(plan->spec->recheck, error) && refetch(&request, details, &evidence->looked_outside, error) &&
        judge_pairs(&evidence->judgement, plan,
                    (Pile *[]){details[SOURCE].harvest.entries, details[TARGET].harvest.entries}, as_of,
                    evidence->resolved ? graded : NULL, &(JudgeListener){hear_row, hear_pair, hear_end, exam}, error);
    for (Side side = SOURCE; side < SIDES; side++) {
        exam->readings[side].elapsed += details[side].elapsed;
        reading_clear(&details[side]);
    }
    examples_finish(&evidence->examples);
    return ok;
}

static bool gather_measures(Examination *exam, GError **error)
{
    return measures_gather(&exam->evidence.measures, exam->plan, exam->readings, exam->evidence.resolved, error);
}

static bool match(Examination *exam, GError **error)
{
    const Plan *plan = exam->plan;
    Evidence *evidence = &exam->evidence;
    const Pushdown *pushdown = exam->pushdown;
    if (!gather_measures(exam, error))
        return false;
    for (Side side = SOURCE; side < SIDES; side++) {
        pile_free(exam->readings[side].harvest.entries);
        exam->readings[side].harvest.entries = pile_new(exam->spill);
    }
    const bool differs = survey_differing_rows(&evidence->survey) > 0;
    evidence->resolved = differs && needs_resolving(exam);

    /* The cleared rows' highest values are needed to judge the others; their groups, only if some differ. */
    if (pushdown != NULL && !pushdown->streams_all && pushdown->shortfall <= 1 &&
        !(pushdown_add_measures(pushdown, exam->readings, plan->groups->len > 0 && measures_differ(&evidence->measures),
                                error) &&
          measures_gather(&evidence->measures, plan, exam->readings, false, error)))
        return false;
    return !differs || (read_second_pass(exam, error) && (!evidence->resolved || gather_measures(exam, error)));
}

static void add_cleared_counts(const Pushdown *pushdown, Evidence *evidence)
{
    evidence->shortfall = pushdown->shortfall;
    for (Side side = SOURCE; side < SIDES; side++) {
        evidence->rows.side[side] += pushdown->rows[side];
        evidence->survey.null_keys[side] += pushdown->null_keys;
        evidence->survey.distinct_keys[side] = pushdown->distinct_keys == COUNT_UNKNOWN
                                                   ? COUNT_UNKNOWN
                                                   : evidence->survey.distinct_keys[side] + pushdown->distinct_keys;
    }
    evidence->rows.kind[ROW_MISSING] += pushdown->unread_surplus[SOURCE];
    evidence->rows.kind[ROW_EXTRA] += pushdown->unread_surplus[TARGET];
}

/* The second pass saw a later state of the side that moves: the target in a recheck, and otherwise the source. */
static void count_rows(Examination *exam)
{
    Evidence *evidence = &exam->evidence;
    RowCounts *rows = &evidence->rows;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        const int64_t in_flight = evidence->resolved ? evidence->judgement.in_flight[kind] : 0;
        rows->kind[kind] = evidence->resolved ? evidence->judgement.kind[kind] : evidence->survey.kind[kind];
        rows->in_flight += in_flight;
        evidence->graded[kind] = rows->kind[kind] - in_flight;
    }
    for (Side side = SOURCE; side < SIDES; side++)
        rows->side[side] = exam->readings[side].harvest.rows;
    if (exam->pushdown != NULL)
        add_cleared_counts(exam->pushdown, evidence);
    const int64_t gap = rows->kind[ROW_MISSING] - rows->kind[ROW_EXTRA];
    if (evidence->resolved && exam->plan->spec->recheck > 0)
        rows->side[TARGET] = rows->side[SOURCE] - gap;
    else if (evidence->resolved)
        rows->side[SOURCE] = rows->side[TARGET] + gap;
}

static void report_counts(const Examination *exam)
{
    const Plan *plan = exam->plan;
    const Evidence *evidence = &exam->evidence;
    TableResult *result = exam->result;
    result->rows = evidence->rows;
    if (!plan_matches_rows(plan))
        result->rows.kind[ROW_MISSING] = result->rows.kind[ROW_EXTRA] = result->rows.in_flight = COUNT_UNKNOWN;
    if (!plan_matches_rows(plan) || plan->request.level < LEVEL_L3)
        result->rows.kind[ROW_CHANGED] = COUNT_UNKNOWN;
    for (guint i = 0; i < plan->relations[SOURCE]->len && plan_is_sharded(plan); i++)
        counts_add(result->shard_rows, plan_relation(plan, SOURCE, i)->label,
                   exam->readings[SOURCE].relation_rows[i] +
                       (exam->pushdown != NULL ? exam->pushdown->shard_rows[i] : 0));
    for (Side side = SOURCE; side < SIDES; side++) {
        result->reading[side] +=
            exam->readings[side].elapsed + (exam->pushdown != NULL ? exam->pushdown->buckets.elapsed : 0);
        result->resumed = result->resumed || exam->readings[side].resumed;
    }
    grade_add_counts(result, "rows", result->rows.side);
    if (result->resumed)
        result_note(result, "resumed: slices that an interrupted run had finished were not read again");
    const int64_t caught_up = survey_differing_rows(&evidence->survey) - evidence->rows.kind[ROW_MISSING] -
                              evidence->rows.kind[ROW_EXTRA] - evidence->rows.kind[ROW_CHANGED];
    if (plan->spec->recheck > 0 && caught_up > 0)
        result_note(result, "%s that differed at first did not count as differing when read again after %s",
                    show_rows(caught_up).text, show_span(plan->spec->recheck / G_TIME_SPAN_SECOND).text);
}

static bool conclude(Examination *exam, GError **error)
{
    const Evidence *evidence = &exam->evidence;
    TableResult *result = exam->result;
    const guint findings = result->findings->len;
    count_rows(exam);
    report_counts(exam);
    examples_list(&evidence->examples, result);
    evidence_add_metrics(evidence, result);
    evidence_grade(evidence, result);
    const bool differs = result->findings->len > findings;
    result->lower_bounds = evidence->shortfall > 1;
    if (result->lower_bounds && !differs)
        return FAIL(error, ERROR_FAILED,
                    "the rows that checksums could not clear are over max_stream_rows, and the share of "
                    "them that was read shows no fault; raise max_stream_rows to read them all");
    if (result->lower_bounds)
        result_note(result,
                    "the counts are lower bounds: past max_stream_rows, only %s of the differing buckets were read, "
                    "and the grade is scaled up from those",
                    show_share(1, evidence->shortfall).text);
    if (differs && !causes_from_counts(exam->plan, result->rows.side[SOURCE], result->rows.side[TARGET], result)) {
        causes_from_keys(evidence, result);
        causes_from_values(evidence, result);
    }
    return true;
}

bool examine(ResourceBudget *engine, const Plan *plan, const JudgeListener *listener, TableResult *result,
             GError **error)
{
    g_autoptr(Spill) spill = spill_new(engine);
    Examination exam = {
        .engine = engine,
        .plan = plan,
        .listener = listener,
        .result = result,
        .spill = spill,
        .pass = {plan, PASS_SURVEY, plan->role_end[examine_may_resolve(plan) ? ROLE_MEASURED : ROLE_HASHED], NULL, NULL,
                 NULL},
        .readings = {reading_empty(plan, SOURCE, spill), reading_empty(plan, TARGET, spill)},
        .evidence = {.plan = plan, .shortfall = 1},
    };
    exam.evidence.examples = examples_new(plan, &exam.evidence.measures);
    const bool ok = survey_by_best_method(&exam, error) && match(&exam, error) && conclude(&exam, error);

    checkpoint_free(exam.checkpoint);
    pushdown_free(exam.pushdown);
    for (Side side = SOURCE; side < SIDES; side++)
        reading_clear(&exam.readings[side]);
    survey_clear(&exam.evidence.survey);
    measures_clear(&exam.evidence.measures);
    examples_clear(&exam.evidence.examples);
    judgement_clear(&exam.evidence.judgement);
    return ok;
}
