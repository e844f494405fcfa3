#include "checks/verdict/causes.h"

#include "checks/verdict/late_changes.h"
#include "common/format.h"

#define MAX_SHIFT (14 * G_TIME_SPAN_HOUR)

static void join(char **text, char *more)
{
    g_autofree char *first = *text;
    g_autofree char *second = more;
    *text = strstr(first, second) != NULL ? g_strdup(first) : g_strconcat(first, "; ", second, NULL);
}

void causes_add(TableResult *result, const char *code, char *evidence, char *next)
{
    Cause *cause = result_find_cause(result, code);
    if (cause != NULL) {
        join(&cause->evidence, evidence);
        join(&cause->next, next);
        return;
    }
    result_add_cause(result, code, evidence, next);
    g_free(evidence);
    g_free(next);
}

char *causes_share(int64_t rows, int64_t examined, bool sampled, const char *kind)
{
    if (examined == 1 && !sampled)
        return g_strdup_printf("the one %s row", kind);
    return g_strdup_printf("%s%s %s %s rows%s", rows == examined ? "all" : show_count(rows).text,
                           rows == examined ? "" : " of the", show_count(examined).text, kind,
                           sampled ? " examined" : "");
}

bool causes_from_counts(const Plan *plan, int64_t source_rows, int64_t target_rows, TableResult *result)
{
    if ((source_rows == 0) == (target_rows == 0))
        return false;
    const char *next = target_rows == 0 ? "see whether the sync loaded anything, and where to; then run it again"
                                        : "see whether the source has purged these rows, or the filter misses them";
    causes_add(
        result, "empty_partition",
        g_strdup_printf("the %s has no rows, and the %s has %s", source_rows == 0 ? "source" : "target",
                        source_rows == 0                        ? "target"
                        : plan->request.baseline_reason != NULL ? "signal"
                                                                : "source",
                        show_count(source_rows + target_rows).text),
        g_strconcat(next,
                    plan_is_partitioned(plan) ? ". If the rows are there, check the partition's column and format" : "",
                    NULL));
    return true;
}

/* What follows a count of graded rows, if the result counts others of that kind too. */
static char *left_out_words(const DiffEvidence *evidence, DifferenceKind kind)
{
    const int64_t in_flight = evidence->classified_all ? evidence->classification.in_flight[kind] : 0;
    const int64_t left_out = evidence->rows.kind[kind] - evidence->graded[kind];
    if (!evidence->classified_all || left_out <= 0 || evidence->extrapolation_factor > 1)
        return g_strdup("");
    return g_strdup_printf(" (not counting %s %s)", show_count(left_out).text,
                           in_flight == left_out ? "in flight"
                           : in_flight == 0      ? "waived"
                                                 : "in flight or waived");
}

char *causes_share_of_kind(const DiffEvidence *evidence, DifferenceKind kind, int64_t rows)
{
    const TopK *examples = &evidence->examples.graded[kind];
    const int64_t examined = example_rows(examples);
    const bool sampled = examples->trimmed || examined < evidence->graded[kind] || evidence->extrapolation_factor > 1;
    g_autofree char *share = causes_share(rows, examined, sampled, difference_kind_name(kind));
    if (kind == ROW_CHANGED && evidence->plan->request.level == LEVEL_L3 && examined > evidence->graded[kind])
        return g_strconcat(share, " (with those that differ only outside hash_columns)", NULL);
    g_autofree char *left_out = left_out_words(evidence, kind);
    return g_strconcat(share, left_out, NULL);
}

static char *share_of_all(const DiffEvidence *evidence, DifferenceKind kind)
{
    return causes_share_of_kind(evidence, kind, example_rows(&evidence->examples.graded[kind]));
}

static void find_duplicates(const DiffEvidence *evidence, TableResult *result)
{
    const KeyDiff *key_diff = &evidence->key_diff;
    if (key_diff->repeated_keys == 0 || evidence->graded[ROW_EXTRA] == 0)
        return;
    causes_add(
        result, "duplicate_load",
        g_strdup_printf("the target repeats %s %s that the source has once, which makes %s extra",
                        show_count(key_diff->repeated_keys).text,
                        plan_has_key(evidence->plan)   ? key_diff->repeated_keys == 1 ? "key" : "keys"
                        : key_diff->repeated_keys == 1 ? "row"
                                                       : "rows",
                        show_rows(key_diff->repeated_rows).text),
        g_strdup("clear the partition and load it once; make the sync overwrite it, so that a retry cannot append"));
}

/* How far from `edge`, in the direction of `sign`, the farthest row lies; -1 if any lies on the other side. */
static GTimeSpan farthest_from(const TopK *rows, int64_t edge, int sign)
{
    GTimeSpan farthest = -1;
    for (guint i = 0; i < rows->items->len; i++) {
        const Example *example = example_at(rows, i);
        const GTimeSpan distance = sign > 0 ? example->event_time - edge : edge - 1 - example->event_time;
        if (!example->has_event_time || distance < 0)
            return -1;
        farthest = MAX(farthest, distance);
    }
    return farthest;
}

static bool find_partition_shift(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    if (plan->event_time == NO_COLUMN)
        return false;
    const int64_t start = partition_start(*plan->request.partition, plan->spec->timezone) * G_USEC_PER_SEC;
    const int64_t end = partition_end(*plan->request.partition, plan->spec->timezone) * G_USEC_PER_SEC;
    for (int sign = -1; sign <= 1; sign += 2) {
        const GTimeSpan missing = farthest_from(&evidence->examples.graded[ROW_MISSING], sign > 0 ? start : end, sign);
        const GTimeSpan extra = farthest_from(&evidence->examples.graded[ROW_EXTRA], sign > 0 ? end : start, sign);
        if (MIN(missing, extra) < 0 || MAX(missing, extra) >= MAX_SHIFT)
            continue;
        const int64_t hours = MAX(missing, extra) / G_TIME_SPAN_HOUR + 1;
        g_autofree char *missing_rows = share_of_all(evidence, ROW_MISSING);
        g_autofree char *extra_rows = share_of_all(evidence, ROW_EXTRA);
        causes_add(
            result, "partition_shift",
            g_strdup_printf(
                "by %s, %s fall in the partition's %s %s, and %s in the %s %s it: the target cuts it about %s %s",
                plan_column(plan, (size_t)plan->event_time)->name, missing_rows, sign > 0 ? "first" : "last",
                show_span(hours * SECONDS_PER_HOUR).text, extra_rows, show_span(hours * SECONDS_PER_HOUR).text,
                sign > 0 ? "after" : "before", show_span(hours * SECONDS_PER_HOUR).text,
                sign > 0 ? "later" : "earlier"),
            g_strdup("make the sync cut the day in the business's time zone; if it does, correct `timezone` here or "
                     "on the connection"));
        return true;
    }
    return false;
}

static bool are_newest(const TopK *missing, Watermark watermark)
{
    bool above = false;
    for (guint i = 0; i < missing->items->len; i++) {
        const RelativeOrder order = example_at(missing, i)->against_target[watermark];
        if (order < ORDER_EQUAL || (order == ORDER_EQUAL && watermark == WATERMARK_KEY))
            return false;
        above = above || order == ORDER_ABOVE;
    }
    return above;
}

static bool may_all_be_in_flight(const TopK *examples)
{
    for (guint i = 0; i < examples->items->len; i++)
        if (!late_change_is_recent(example_at(examples, i)))
            return false;
    return true;
}

static void find_missing_tail(const DiffEvidence *evidence, TableResult *result)
{
    const TopK *missing = &evidence->examples.graded[ROW_MISSING];
    if (may_all_be_in_flight(missing))
        return;
    static const Watermark by_strength[] = {WATERMARK_EVENT_TIME, WATERMARK_UPDATED, WATERMARK_KEY};
    for (size_t i = 0; i < G_N_ELEMENTS(by_strength) && evidence->extrapolation_factor <= 1; i++) {
        const Watermark watermark = by_strength[i];
        if (!are_newest(missing, watermark))
            continue;
        g_autofree char *rows = share_of_all(evidence, ROW_MISSING);
        const CanonicalValue source = measures_watermark(&evidence->measures, watermark, SOURCE);
        const CanonicalValue target = measures_watermark(&evidence->measures, watermark, TARGET);
        const int64_t lag = canonical_seconds_later(&source, &target);
        causes_add(
            result, "missing_tail",
            g_strdup_printf(
                "by %s, the target has nothing newer than %s%s%s",
                plan_column(evidence->plan, (size_t)accumulator_watermark_column(evidence->plan, watermark))->name,
                rows, lag > 0 ? "; it is behind by " : "", lag > 0 ? show_span(lag).text : ""),
            late_changes_advise(missing,
                                "see whether the sync stopped early or read a lagging replica, and run it again"));
        return;
    }
}

/*
 * A source row that has only moved to another partition was not deleted. One that now fails the user's filter counts as
 * deleted.
 */
static void find_missed_deletes(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    const KeyDiff *key_diff = &evidence->key_diff;
    const int64_t orphans = evidence->graded[ROW_EXTRA] - (key_diff->kind[ROW_EXTRA] - key_diff->orphan_rows);
    const bool cut = plan_relation(plan, SOURCE, 0)->bounds->len > 0;
    if (!plan_has_key(plan) || orphans <= 0 || evidence->graded[ROW_MISSING] > 0 || (cut && !evidence->looked_outside))
        return;
    const TopK *extra = &evidence->examples.graded[ROW_EXTRA];
    for (guint i = 0; i < extra->items->len && cut; i++) {
        const Example *example = example_at(extra, i);
        const Partition partition = *plan->request.partition;
        const bool within = example->has_event_time &&
                            example->event_time >= partition_start(partition, plan->spec->timezone) * G_USEC_PER_SEC &&
                            example->event_time < partition_end(partition, plan->spec->timezone) * G_USEC_PER_SEC;
        if (example->found_outside && !within)
            return;
    }
    g_autofree char *extra_left_out = left_out_words(evidence, ROW_EXTRA);
    g_autofree char *missing_left_out = left_out_words(evidence, ROW_MISSING);
    causes_add(
        result, "missed_deletes",
        g_strdup_printf("the target has %s whose key the source no longer has%s, and none is missing%s",
                        show_rows(orphans).text, extra_left_out, missing_left_out),
        g_strdup(
            "make the sync carry deletes, or reload; if the target is meant to keep such rows, set thresholds.extra"));
}

void causes_from_keys(const DiffEvidence *evidence, TableResult *result)
{
    find_duplicates(evidence, result);
    if (!find_partition_shift(evidence, result))
        find_missing_tail(evidence, result);
    if (result_find_cause(result, "soft_deletes") == NULL)
        find_missed_deletes(evidence, result);
}
