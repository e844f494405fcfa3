/*
 * 1. Under pushdown, checksums first clear the buckets of rows that are equal.
 * 2. The first pass reads the remaining rows of both sides, keeps a key and a digest for each, and adds up the sums.
 *    Matching those records gives exact counts of missing, extra and changed rows.
 * 3. The second pass fetches differing rows whole, and classifies them. A sample is enough for the list of differences
 *    and the causes. All of them are needed where a row's values may excuse it (a tolerance, a row in flight, a
 *    waiver, a recheck), and for a repair.
 * 4. The evidence is graded, and searched for causes.
 */
#include "checks/run/diff_rows.h"

#include "checks/match/refetch.h"
#include "checks/match/waived_keys.h"
#include "checks/plan/digest_layout.h"
#include "checks/plan/sql_text_form.h"
#include "checks/pushdown/checksum_digest.h"
#include "checks/pushdown/cleared_totals.h"
#include "checks/pushdown/pushdown_setup.h"
#include "checks/verdict/causes.h"
#include "checks/verdict/grade.h"
#include "checks/verdict/null_counts.h"
#include "checks/verdict/result_metrics.h"
#include "checks/verdict/soft_deletes.h"
#include "checks/verdict/value_causes.h"
#include "checks/verdict/waiver_notes.h"
#include "common/format.h"
#include "common/interrupt.h"

/* Up to this many differing keys of each kind are looked up; past it, the tables are scanned again. */
enum { KEYS_FOR_LOOKUP = 10000 };

typedef struct {
    ResourceBudget *budget;
    const Plan *plan;
    const ClassifyListener *listener;
    RuleCheck *rules;
    TableResult *result;
    Spill *spill;
    Pass pass;
    Pushdown *pushdown;
    Checkpoint *checkpoint;
    SideScan scans[SIDES];
    DiffEvidence evidence;
} RowDiff;

/* Rows that the source updated after this time are in flight; 0 if none can be. */
static int64_t in_flight_after(const Plan *plan)
{
    return plan->updated != NO_COLUMN ? plan->request.as_of : 0;
}

static bool must_classify_all(const Plan *plan)
{
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++)
        if (plan_column(plan, i)->mapping->rule.tolerance != NULL || plan_column(plan, i)->mapping->waiver != NULL)
            return true;
    g_autoptr(GHashTable) waived_keys = waived_keys_new(plan);
    return g_hash_table_size(waived_keys) > 0 || plan->purpose == PLAN_FOR_REPAIR || plan->spec->recheck > 0;
}

static bool sums_exclude_extra_rows(const Plan *plan)
{
    return spec_grades_extra_apart(plan->spec) && accumulator_width(plan) > 0;
}

/* Whether every differing row may have to be fetched again and classified, not only a sample of them. */
static bool may_classify_all(const Plan *plan)
{
    return plan_matches_rows(plan) &&
           (must_classify_all(plan) || in_flight_after(plan) != 0 || sums_exclude_extra_rows(plan));
}

static guint sample_size(const Plan *plan)
{
    return MAX(plan->spec->max_differences, EXAMINED_ROWS);
}

static void note_methods(const RowDiff *diff, const SideMethod methods[SIDES], const char *why_not)
{
    const Pushdown *pushdown = diff->pushdown;
    if (why_not != NULL && pushdown == NULL)
        result_note(diff->result, "streamed, not pushed down: %s", why_not);
    else if (why_not != NULL)
        result_note(diff->result, "the %s was streamed, not pushed down: %s", side_name(pushdown->client.side),
                    why_not);
    for (Side side = SOURCE; side < SIDES; side++) {
        g_autofree char *reason = side_method_reason(&methods[side]);
        if (methods[side].chosen_by == CHOSEN_BY_LINK && pushdown_covers(pushdown, side))
            result_note(diff->result, "the %s was pushed down, not streamed: %s", side_name(side), reason);
    }
    if (pushdown != NULL && pushdown->checksum_plan.hash == HASH_CRC32)
        result_note(diff->result, "rows were cleared by CRC32, which suits spot checks only");
}

/* Rules ride on each side that is read whole. */
static void set_observers(RowDiff *diff)
{
    for (Side side = SOURCE; side < SIDES; side++)
        diff->pass.observers[side] =
            pushdown_covers(diff->pushdown, side) ? NULL : rule_check_observer(diff->rules, side);
}

/* Forgets all that was read, so that both sides can be streamed from the start. */
static void give_up_pushdown(RowDiff *diff)
{
    g_clear_pointer(&diff->pushdown, pushdown_free);
    g_clear_pointer(&diff->checkpoint, checkpoint_free);
    diff->pass = (Pass){.plan = diff->plan, .kind = PASS_DIGEST, .digest_width = diff->pass.digest_width};
    set_observers(diff);
    for (Side side = SOURCE; side < SIDES; side++) {
        side_scan_clear(&diff->scans[side]);
        diff->scans[side] = side_scan_empty(diff->plan, side, diff->spill);
    }
}

/* On a cluster a failed checksum query is an error, since streaming the whole table instead might never end. */
static bool try_pushdown(RowDiff *diff, GError **error)
{
    SideMethod methods[SIDES];
    g_autofree char *why_not = NULL;
    if (!side_methods_choose(diff->budget, diff->plan, methods, error))
        return false;
    if (!pushdown_prepare(diff->budget, diff->plan, methods, &diff->pushdown, &why_not, error))
        return false;
    set_observers(diff);
    if (diff->pushdown != NULL && checksum_plan_is_mixed(&diff->pushdown->checksum_plan)) {
        diff->pass.checksums = &diff->pushdown->client;
        diff->checkpoint = checkpoint_open(&diff->pass);
    }
    g_autoptr(GError) failure = NULL;
    if (diff->pushdown != NULL &&
        !pushdown_compare(diff->pushdown, &diff->pass, diff->scans, diff->checkpoint, &failure)) {
        if (!diff->pushdown->was_refused || diff->pushdown->on_cluster) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        give_up_pushdown(diff);
    }
    note_methods(diff, methods, failure != NULL ? failure->message : why_not);
    if (diff->pushdown == NULL)
        return true;
    return pushdown_confirm_whole(diff->pushdown, diff->budget, error);
}

static bool read_first_pass(RowDiff *diff, GError **error)
{
    const Pushdown *pushdown = diff->pushdown;
    g_free(diff->result->method);
    diff->result->method = g_strdup(pushdown_method_name(pushdown));
    if (pushdown == NULL) {
        diff->checkpoint = checkpoint_open(&diff->pass);
        return scan_sides(&diff->pass, (SideScan *[]){&diff->scans[SOURCE], &diff->scans[TARGET]}, diff->checkpoint,
                          error);
    }
    if (!pushdown->streams_all) {
        diff->pass.narrow = pushdown_narrow;
        diff->pass.context = pushdown;
    }
    SideScan *unread[SIDES];
    for (Side side = SOURCE; side < SIDES; side++)
        unread[side] = pushdown_covers(pushdown, side) && pushdown->streamed_buckets > 0 ? &diff->scans[side] : NULL;
    return scan_sides(&diff->pass, unread, NULL, error);
}

static bool diff_keys(RowDiff *diff, GError **error)
{
    const bool may_need_all = may_classify_all(diff->plan);
    const guint kept_keys = may_need_all ? MAX(sample_size(diff->plan), KEYS_FOR_LOOKUP) : sample_size(diff->plan);
    if (!read_first_pass(diff, error))
        return false;
    return key_diff_compute(&diff->evidence.key_diff, &diff->pass, diff->scans, kept_keys, may_need_all, error);
}

/*
 * An unpaired row may repeat a key that was cleared in another bucket, where it is written differently (7 and 7.0).
 * Only streaming every row would show that, which is too much to ask of a cluster.
 */
static bool may_hide_repeats(const RowDiff *diff)
{
    const int64_t *rows = diff->evidence.key_diff.kind;
    const bool has_unpaired[SIDES] = {rows[ROW_MISSING] > 0, rows[ROW_EXTRA] > 0};
    for (Side side = SOURCE; side < SIDES && diff->pass.narrow != NULL && !diff->pushdown->on_cluster; side++)
        if (has_unpaired[side] && pushdown_covers(diff->pushdown, side) && text_form_key_varies(diff->plan, side))
            return true;
    return false;
}

static bool diff_keys_by_best_method(RowDiff *diff, GError **error)
{
    if (!try_pushdown(diff, error))
        return false;
    if (!diff_keys(diff, error))
        return false;
    if (!may_hide_repeats(diff))
        return true;
    result_note(diff->result, "streamed, not pushed down: the rows left over may repeat a key in another spelling");
    give_up_pushdown(diff);
    key_diff_clear(&diff->evidence.key_diff);
    diff->evidence.key_diff = (KeyDiff){0};
    return diff_keys(diff, error);
}

static bool source_changed_since(const RowDiff *diff, int64_t as_of)
{
    const Plan *plan = diff->plan;
    const CanonicalValue latest = measures_watermark(&diff->evidence.measures, WATERMARK_UPDATED, SOURCE);
    if (latest.kind != CANONICAL_MOMENT || !plan_column(plan, (size_t)plan->updated)->comparison.options.same_zone)
        return true;
    const bool wall =
        plan_column(plan, (size_t)plan->updated)->comparison.wall_clock && moment_is_finite(latest.moment);
    const int64_t seconds =
        wall ? zone_to_utc(plan_relation(plan, SOURCE, 0)->zone, latest.moment.seconds) : latest.moment.seconds;
    return moment_compare((Moment){.seconds = seconds, .picos = latest.moment.picos}, moment_from_micros(as_of)) > 0;
}

/* False where classifying every differing row could change neither the counts nor the sums of the first pass. */
static bool needs_classify_all(const RowDiff *diff)
{
    const Plan *plan = diff->plan;
    const KeyDiff *key_diff = &diff->evidence.key_diff;
    if (!may_classify_all(plan))
        return false;
    if (must_classify_all(plan) || (key_diff->kind[ROW_EXTRA] > 0 && sums_exclude_extra_rows(plan)) ||
        (key_diff->kind[ROW_CHANGED] > 0 && plan->role_end[ROLE_MEASURED] > plan->role_end[ROLE_HASHED]))
        return true;
    return in_flight_after(plan) != 0 &&
           (source_changed_since(diff, in_flight_after(plan)) ||
            (key_diff->orphan_rows > 0 && relation_is_filtered(plan_relation(plan, SOURCE, 0))));
}

static bool on_row(void *context, const KeyedRecord *record, GError **error)
{
    const ClassifyListener *listener = ((const RowDiff *)context)->listener;
    if (listener == NULL)
        return true;
    return listener->row(listener->context, record, error);
}

static bool on_pair(void *context, const ClassifiedPair *pair, GError **error)
{
    RowDiff *diff = context;
    examples_add(&diff->evidence.examples, pair);
    if (diff->listener == NULL)
        return true;
    return diff->listener->pair(diff->listener->context, pair, error);
}

static bool on_end_key(void *context, GError **error)
{
    const ClassifyListener *listener = ((const RowDiff *)context)->listener;
    if (listener == NULL)
        return true;
    return listener->end_key(listener->context, error);
}

static bool read_second_pass(RowDiff *diff, GError **error)
{
    const Plan *plan = diff->plan;
    DiffEvidence *evidence = &diff->evidence;
    const int64_t as_of = evidence->classified_all ? in_flight_after(plan) : 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS && !evidence->classified_all; kind++) {
        evidence->key_diff.keys[kind].limit = sample_size(plan);
        top_k_finish(&evidence->key_diff.keys[kind]);
        g_clear_pointer(&evidence->key_diff.all_keys, key_filter_free);
    }
    SideScan details[SIDES] = {side_scan_empty(plan, SOURCE, diff->spill), side_scan_empty(plan, TARGET, diff->spill)};
    HashPartitions *const graded[SIDES] = {diff->scans[SOURCE].output.measures, diff->scans[TARGET].output.measures};
    const Refetch request = {.first_pass = &diff->pass,
                             .key_diff = &evidence->key_diff,
                             .expects_change = plan->spec->recheck > 0,
                             .as_of = as_of};
    const ClassifyListener listener = {.context = diff, .row = on_row, .pair = on_pair, .end_key = on_end_key};
    bool ok = interrupt_sleep(plan->spec->recheck, error);
    if (ok)
        ok = refetch_rows(&request, details, &evidence->looked_outside, error);
    if (ok) {
        HashPartitions *const rows[SIDES] = {details[SOURCE].output.entries, details[TARGET].output.entries};
        const InFlightRule in_flight =
            in_flight_rule(plan, as_of, measures_watermark(&evidence->measures, WATERMARK_UPDATED, TARGET));
        ok = classify_pairs(&evidence->classification, plan, rows, &in_flight, evidence->classified_all ? graded : NULL,
                            &listener, error);
    }
    for (Side side = SOURCE; side < SIDES; side++) {
        diff->scans[side].elapsed += details[side].elapsed;
        side_scan_clear(&details[side]);
    }
    examples_finish(&evidence->examples);
    return ok;
}

static bool merge_measures(RowDiff *diff, GError **error)
{
    return measures_merge(&diff->evidence.measures, diff->plan, diff->scans, diff->evidence.classified_all, error);
}

/* The cleared rows' watermarks are needed to explain the other rows; their groups, only if some group differs. */
static bool add_cleared_measures(RowDiff *diff, GError **error)
{
    const Pushdown *pushdown = diff->pushdown;
    Measures *measures = &diff->evidence.measures;
    if (pushdown == NULL || checksum_plan_is_mixed(&pushdown->checksum_plan) || pushdown->streams_all ||
        pushdown->extrapolation_factor > 1)
        return true;
    const bool by_group = diff->plan->groups->len > 0 && measures_differ(measures);
    if (!pushdown_add_measures(pushdown, diff->scans, by_group, error))
        return false;
    return measures_merge(measures, diff->plan, diff->scans, false, error);
}

static bool compare_scans(RowDiff *diff, GError **error)
{
    DiffEvidence *evidence = &diff->evidence;
    if (!merge_measures(diff, error))
        return false;
    /* The digests are no longer needed, and the second pass can use their memory. */
    for (Side side = SOURCE; side < SIDES; side++) {
        hash_partitions_free(diff->scans[side].output.entries);
        diff->scans[side].output.entries = hash_partitions_new(diff->spill);
    }
    const bool differs = key_diff_differing_rows(&evidence->key_diff) > 0;
    evidence->classified_all = differs && needs_classify_all(diff);
    if (!add_cleared_measures(diff, error))
        return false;
    if (differs && !read_second_pass(diff, error))
        return false;
    if (!evidence->classified_all)
        return true;
    return merge_measures(diff, error); /* again, with the graded totals of the second pass */
}

static void add_cleared_counts(const Pushdown *pushdown, DiffEvidence *evidence)
{
    evidence->extrapolation_factor = pushdown->extrapolation_factor;
    for (Side side = SOURCE; side < SIDES; side++) {
        evidence->rows.side[side] += pushdown->rows[side];
        evidence->key_diff.null_keys[side] += pushdown->null_keys;
        evidence->key_diff.distinct_keys[side] = pushdown->distinct_keys == COUNT_UNKNOWN
                                                     ? COUNT_UNKNOWN
                                                     : evidence->key_diff.distinct_keys[side] + pushdown->distinct_keys;
    }
    evidence->rows.kind[ROW_MISSING] += pushdown->unread_surplus[SOURCE];
    evidence->rows.kind[ROW_EXTRA] += pushdown->unread_surplus[TARGET];
}

/*
 * The second pass saw a later state of the side that is changing: the target in a recheck, otherwise the source. So
 * after a full second pass, that side's count is derived from the other's.
 */
static void count_rows(RowDiff *diff)
{
    DiffEvidence *evidence = &diff->evidence;
    RowCounts *rows = &evidence->rows;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        const int64_t in_flight = evidence->classified_all ? evidence->classification.in_flight[kind] : 0;
        rows->kind[kind] =
            evidence->classified_all ? evidence->classification.kind[kind] : evidence->key_diff.kind[kind];
        rows->in_flight += in_flight;
        rows->waived += evidence->classification.waived[kind];
        evidence->graded[kind] = rows->kind[kind] - in_flight - evidence->classification.waived[kind];
    }
    rows->waived_measures = evidence->classification.measures_waived;
    rows->waived += rows->waived_measures;
    for (Side side = SOURCE; side < SIDES; side++)
        rows->side[side] = diff->scans[side].output.rows;
    if (diff->pushdown != NULL)
        add_cleared_counts(diff->pushdown, evidence);
    const int64_t gap = rows->kind[ROW_MISSING] - rows->kind[ROW_EXTRA];
    if (evidence->classified_all && diff->plan->spec->recheck > 0)
        rows->side[TARGET] = rows->side[SOURCE] - gap;
    else if (evidence->classified_all)
        rows->side[SOURCE] = rows->side[TARGET] + gap;
}

static int64_t caught_up_rows(const RowDiff *diff)
{
    const DiffEvidence *evidence = &diff->evidence;
    if (diff->plan->spec->recheck == 0)
        return 0;
    return key_diff_differing_rows(&evidence->key_diff) - evidence->rows.kind[ROW_MISSING] -
           evidence->rows.kind[ROW_EXTRA] - evidence->rows.kind[ROW_CHANGED];
}

/* Both are of the kind that the target can give again by its own method. */
static char *digest_of(const RowDiff *diff, Side side)
{
    if (pushdown_covers(diff->pushdown, TARGET))
        return checksum_digest_of(&diff->pushdown->buckets, side);
    const bool has_unread_rows = pushdown_covers(diff->pushdown, side) && diff->pushdown->extrapolation_factor > 1;
    return has_unread_rows ? NULL : partition_digest_text(diff->scans[side].output.digest);
}

/* They are of the first pass. If rows then caught up, the target is no longer what that pass read. */
static void report_digests(const RowDiff *diff)
{
    const Plan *plan = diff->plan;
    if (plan->sample.divisor != 0)
        return;
    g_autofree char *source = digest_of(diff, SOURCE);
    g_autofree char *target = digest_of(diff, TARGET);
    result_add_metric(diff->result, "digest", source, caught_up_rows(diff) > 0 ? NULL : target);
    if (plan->request.partition == NULL || !spec_is_snapshot(plan->spec))
        return;
    diff->result->digest_layout = digest_layout_write(
        plan, pushdown_covers(diff->pushdown, TARGET) ? diff->pushdown->checksum_plan.hash : HASH_AUTO);
    g_autofree char *id = digest_layout_id(diff->result->digest_layout);
    result_add_metric(diff->result, "digest_layout", id, id);
}

static void report_counts(const RowDiff *diff)
{
    const Plan *plan = diff->plan;
    const DiffEvidence *evidence = &diff->evidence;
    TableResult *result = diff->result;
    result->rows = evidence->rows;
    result->waived_gap = evidence->classification.waived[ROW_MISSING] - evidence->classification.waived[ROW_EXTRA];
    if (!plan_matches_rows(plan))
        result->rows.kind[ROW_MISSING] = result->rows.kind[ROW_EXTRA] = result->rows.in_flight = COUNT_UNKNOWN;
    if (!plan_matches_rows(plan) || plan->request.level < LEVEL_L3)
        result->rows.kind[ROW_CHANGED] = COUNT_UNKNOWN;
    for (guint i = 0; i < plan->relations[SOURCE]->len && plan_is_sharded(plan); i++)
        counts_add(result->shard_rows, plan_relation(plan, SOURCE, i)->label,
                   diff->scans[SOURCE].relation_rows[i] + (diff->pushdown != NULL ? diff->pushdown->shard_rows[i] : 0));
    for (Side side = SOURCE; side < SIDES; side++) {
        result->reading[side] +=
            diff->scans[side].elapsed + (pushdown_covers(diff->pushdown, side) ? diff->pushdown->buckets.elapsed : 0);
        result->resumed = result->resumed || diff->scans[side].resumed;
    }
    grade_add_counts(result, "rows", result->rows.side);
    if (result->resumed)
        result_note(result, "resumed: slices that an interrupted run had finished were not read again");
    const int64_t caught_up = caught_up_rows(diff);
    if (caught_up > 0)
        result_note(result, "%s that differed at first did not count as differing when read again after %s",
                    show_rows(caught_up).text, show_span(plan->spec->recheck / G_TIME_SPAN_SECOND).text);
}

static bool fill_result(RowDiff *diff, GError **error)
{
    const DiffEvidence *evidence = &diff->evidence;
    TableResult *result = diff->result;
    const guint findings = result->findings->len;
    count_rows(diff);
    report_counts(diff);
    examples_list(&evidence->examples, result);
    evidence_add_metrics(evidence, result);
    if (diff->plan->request.counts_nulls && evidence->extrapolation_factor <= 1)
        null_counts_report(diff->plan, diff->scans, diff->pushdown, result);
    report_digests(diff);
    evidence_grade(evidence, result);
    waivers_report(evidence, result);
    const bool differs = result->findings->len > findings;
    result->lower_bounds = evidence->extrapolation_factor > 1;
    if (result->lower_bounds && !differs)
        return FAIL(error, ERROR_FAILED,
                    "the rows that checksums could not clear are over max_stream_rows, and the share of "
                    "them that was read shows no fault; raise max_stream_rows to read them all");
    if (result->lower_bounds)
        result_note(result,
                    "the counts are lower bounds: past max_stream_rows, only %s of the differing buckets were read, "
                    "and the grade is scaled up from those",
                    show_share(1, evidence->extrapolation_factor).text);
    if (!soft_deletes_find(diff->budget, diff->plan, plan_matches_rows(diff->plan) ? evidence : NULL, result, error))
        return false;
    if (differs && !causes_from_counts(diff->plan, result->rows.side[SOURCE], result->rows.side[TARGET], result)) {
        causes_from_keys(evidence, result);
        causes_from_values(diff->budget, evidence, result);
    }
    return true;
}

/* If rows caught up in a recheck, the target is no longer what the first pass read. */
static bool hand_over_to_rules(const RowDiff *diff, GError **error)
{
    for (Side side = SOURCE; side < SIDES && caught_up_rows(diff) == 0; side++)
        if (diff->pass.observers[side] != NULL &&
            !rule_check_take_scan(diff->rules, side, &diff->scans[side].output, error))
            return false;
    return true;
}

bool diff_rows(ResourceBudget *budget, const Plan *plan, const ClassifyListener *listener, RuleCheck *rules,
               TableResult *result, GError **error)
{
    g_autoptr(Spill) spill = spill_new(budget);
    RowDiff diff = {
        .budget = budget,
        .plan = plan,
        .listener = listener,
        .rules = rules,
        .result = result,
        .spill = spill,
        .pass = {.plan = plan,
                 .kind = PASS_DIGEST,
                 .digest_width = plan->role_end[may_classify_all(plan) ? ROLE_MEASURED : ROLE_HASHED]},
        .scans = {side_scan_empty(plan, SOURCE, spill), side_scan_empty(plan, TARGET, spill)},
        .evidence = {.plan = plan, .extrapolation_factor = 1},
    };
    diff.evidence.examples = examples_new(plan, &diff.evidence.measures);
    bool ok = diff_keys_by_best_method(&diff, error);
    if (ok)
        ok = compare_scans(&diff, error);
    if (ok)
        ok = fill_result(&diff, error);
    if (ok)
        ok = hand_over_to_rules(&diff, error);

    checkpoint_free(diff.checkpoint);
    pushdown_free(diff.pushdown);
    for (Side side = SOURCE; side < SIDES; side++)
        side_scan_clear(&diff.scans[side]);
    key_diff_clear(&diff.evidence.key_diff);
    measures_clear(&diff.evidence.measures);
    examples_clear(&diff.evidence.examples);
    classification_clear(&diff.evidence.classification);
    return ok;
}
