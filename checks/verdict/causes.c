#include "checks/verdict/causes.h"

#include "common/format.h"

#define MOST_SHIFT (14 * G_TIME_SPAN_HOUR)

static void join(char **text, char *more)
{
    g_autofree char *first = *text;
    g_autofree char *second = more;
    *text = strstr(first, second) != NULL ? g_strdup(first) : g_strconcat(first, "; ", second, NULL);
}

void causes_add(TableResult *result, const char *code, char *evidence, char *next)
{
    for (guint i = 0; i < result->causes->len; i++) {
        Cause *cause = result->causes->pdata[i];
        if (strcmp(cause->code, code) == 0) {
            join(&cause->evidence, evidence);
            join(&cause->next, next);
            return;
        }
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

static char *share_of_all(const Evidence *evidence, DifferenceKind kind)
{
    const int64_t rows = example_rows(&evidence->examples.graded[kind]);
    return causes_share(rows, rows, rows < evidence->graded[kind], difference_kind_name(kind));
}

static void find_duplicates(const Evidence *evidence, TableResult *result)
{
    const Survey *survey = &evidence->survey;
    if (survey->repeated_keys == 0 || evidence->graded[ROW_EXTRA] == 0)
        return;
    causes_add(
        result, "duplicate_load",
        g_strdup_printf("the target repeats %s %s that the source has once, which makes %s extra",
                        show_count(survey->repeated_keys).text,
                        plan_has_key(evidence->plan) ? survey->repeated_keys == 1 ? "key" : "keys"
                        : survey->repeated_keys == 1 ? "row"
                                                     : "rows",
                        show_rows(survey->repeated_rows).text),
        g_strdup("clear the partition and load it once; make the sync overwrite it, so that a retry cannot append"));
}

/* How far from `edge`, in the direction of `sign`, the farthest row lies; -1 if any lies on the other side. */
static GTimeSpan reach_from(const Best *rows, int64_t edge, int sign)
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

static bool find_partition_shift(const Evidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    if (plan->event_time == NO_COLUMN)
        return false;
    const int64_t start = partition_start(*plan->request.partition, plan->spec->timezone) * G_USEC_PER_SEC;
    const int64_t end = partition_end(*plan->request.partition, plan->spec->timezone) * G_USEC_PER_SEC;
    for (int sign = -1; sign <= 1; sign += 2) {
        const GTimeSpan missing = reach_from(&evidence->examples.graded[ROW_MISSING], sign > 0 ? start : end, sign);
        const GTimeSpan extra = reach_from(&evidence->examples.graded[ROW_EXTRA], sign > 0 ? end : start, sign);
        if (MIN(missing, extra) < 0 || MAX(missing, extra) >= MOST_SHIFT)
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

static bool are_newest(const Best *missing, Peak peak)
{
    bool above = false;
    for (guint i = 0; i < missing->items->len; i++) {
        const Place place = example_at(missing, i)->against_target[peak];
        if (place < PLACE_LEVEL || (place == PLACE_LEVEL && peak == PEAK_KEY))
            return false;
        above = above || place == PLACE_ABOVE;
    }
    return above;
}

static void find_missing_tail(const Evidence *evidence, TableResult *result)
{
    static const Peak by_strength[] = {PEAK_EVENT_TIME, PEAK_UPDATED, PEAK_KEY};
    for (size_t i = 0; i < G_N_ELEMENTS(by_strength) && evidence->shortfall <= 1; i++) {
        const Peak peak = by_strength[i];
        if (!are_newest(&evidence->examples.graded[ROW_MISSING], peak))
            continue;
        g_autofree char *rows = share_of_all(evidence, ROW_MISSING);
        const Canon source = measures_peak(&evidence->measures, peak, SOURCE);
        const Canon target = measures_peak(&evidence->measures, peak, TARGET);
        const int64_t lag = judge_seconds_later(&source, &target);
        causes_add(result, "missing_tail",
                   g_strdup_printf("by %s, the target has nothing newer than %s%s%s",
                                   plan_column(evidence->plan, (size_t)tally_peak_column(evidence->plan, peak))->name,
                                   rows, lag > 0 ? "; it is behind by " : "", lag > 0 ? show_span(lag).text : ""),
                   g_strdup("see whether the sync stopped early or read a lagging replica, and run it again"));
        return;
    }
}

/* A row that is still there, beyond the partition's edge, was not deleted. One that fails the user's filter was. */
static void find_missed_deletes(const Evidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    const Survey *survey = &evidence->survey;
    const int64_t orphans = evidence->graded[ROW_EXTRA] - (survey->kind[ROW_EXTRA] - survey->orphan_rows);
    const bool cut = plan_relation(plan, SOURCE, 0)->bounds->len > 0;
    if (!plan_has_key(plan) || orphans <= 0 || evidence->graded[ROW_MISSING] > 0 || (cut && !evidence->looked_outside))
        return;
    const Best *extra = &evidence->examples.graded[ROW_EXTRA];
    for (guint i = 0; i < extra->items->len && cut; i++) {
        const Example *example = example_at(extra, i);
        const Partition partition = *plan->request.partition;
        const bool within = example->has_event_time &&
                            example->event_time >= partition_start(partition, plan->spec->timezone) * G_USEC_PER_SEC &&
                            example->event_time < partition_end(partition, plan->spec->timezone) * G_USEC_PER_SEC;
        if (example->found_outside && !within)
            return;
    }
    causes_add(
        result, "missed_deletes",
        g_strdup_printf("the target has %s whose key the source no longer has, and none is missing",
                        show_rows(orphans).text),
        g_strdup(
            "make the sync carry deletes, or reload; if the target is meant to keep such rows, set thresholds.extra"));
}

void causes_from_keys(const Evidence *evidence, TableResult *result)
{
    find_duplicates(evidence, result);
    if (!find_partition_shift(evidence, result))
        find_missing_tail(evidence, result);
    find_missed_deletes(evidence, result);
}
