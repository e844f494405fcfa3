#include "checks/verdict/late_changes.h"

#include "checks/verdict/causes.h"
#include "common/clock.h"
#include "common/format.h"

/* A daily sync has had its chance to bring a change that is older than this. */
#define RECENT (2 * G_TIME_SPAN_DAY)

#define HOW_TO_TELL                                                                                                    \
    "to tell, check again with --as-of and the time at which the sync read the source: only what differs then is the " \
    "sync's fault"
#define FROM_THEN_ON "; from then on, give as_of with the sync's signal"

/* The earliest time at which a sync can have read the source and be complete. */
static int64_t earliest_as_of(const Plan *plan)
{
    const Partition *partition = plan->request.partition;
    const int64_t end = partition != NULL ? partition_end(*partition, plan->spec->timezone) * G_USEC_PER_SEC : 0;
    return partition != NULL && end <= clock_now() ? end : clock_now() - RECENT;
}

int64_t late_change_time(const Plan *plan, const Measures *measures, const ClassifiedPair *pair)
{
    const Row *source = pair->row[SOURCE] != NULL ? pair->row[SOURCE] : pair->outside;
    if (plan->request.as_of != 0 || source == NULL || !plan_is_shared(plan, plan->updated))
        return 0;
    const CanonicalValue latest = measures_watermark(measures, WATERMARK_UPDATED, TARGET);
    if (canonical_compare(&source->canonicals[plan->updated], &latest) <= 0)
        return 0;
    const InFlightRule rule = in_flight_rule(plan, earliest_as_of(plan), latest);
    int64_t updated = 0;
    return row_is_in_flight(&rule, pair->kind, source, pair->row[TARGET]) &&
                   row_instant(source, plan->updated, &updated)
               ? updated
               : 0;
}

bool late_change_is_recent(const Example *example)
{
    return example->late_change_at != 0 && example->late_change_at > clock_now() - RECENT;
}

static bool is_of_recent_partition(const Plan *plan)
{
    const Partition *partition = plan->request.partition;
    return partition != NULL && partition_end(*partition, plan->spec->timezone) * G_USEC_PER_SEC > clock_now() - RECENT;
}

static void note_live_source(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    const bool reads_present = !spec_picks_by_date(plan->spec, SOURCE) || evidence->graded[ROW_CHANGED] > 0;
    if (reads_present && is_of_recent_partition(plan))
        result_note(result, "rows that the source has changed since the sync may only be in flight, but count as "
                            "differences; to tell, set updated_column and check again with --as-of");
}

void late_changes_report(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    if (plan->updated == NO_COLUMN && plan->request.as_of == 0)
        note_live_source(evidence, result);
    int64_t late = 0, examined = 0, graded = 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        const TopK *examples = &evidence->examples.graded[kind];
        for (guint i = 0; i < examples->items->len; i++)
            late += late_change_is_recent(example_at(examples, i)) ? example_at(examples, i)->count : 0;
        examined += example_rows(examples);
        graded += evidence->graded[kind];
    }
    if (late == 0)
        return;
    g_autofree char *rows = causes_share(late, examined, examined < graded, "differing");
    causes_add(result, "maybe_in_flight",
               g_strdup_printf("in %s, %s is later than anything in the target; with no as_of, these may be late "
                               "changes that are still in flight",
                               rows, plan_column(plan, (size_t)plan->updated)->name),
               g_strdup(HOW_TO_TELL FROM_THEN_ON));
}

/* An update time that is not a moment, such as an epoch, is taken to be so if the partition is recent. */
static bool source_has_recent_change(const DiffEvidence *evidence)
{
    const Plan *plan = evidence->plan;
    const CanonicalValue latest = measures_watermark(&evidence->measures, WATERMARK_UPDATED, SOURCE);
    if (latest.kind != CANONICAL_MOMENT || !moment_is_finite(latest.moment))
        return is_of_recent_partition(plan);
    const int64_t seconds = plan_column(plan, (size_t)plan->updated)->comparison.wall_clock
                                ? zone_to_utc(plan_relation(plan, SOURCE, 0)->zone, latest.moment.seconds)
                                : latest.moment.seconds;
    return seconds > MAX(earliest_as_of(plan), clock_now() - RECENT) / G_USEC_PER_SEC;
}

bool late_changes_report_lag(const DiffEvidence *evidence, int64_t seconds, TableResult *result)
{
    const Plan *plan = evidence->plan;
    if (plan->request.as_of != 0 || !source_has_recent_change(evidence))
        return false;
    causes_add(result, "maybe_in_flight",
               g_strdup_printf("the latest %s is %s later at the source; with no as_of, these may be late "
                               "changes that are still in flight",
                               plan_column(plan, (size_t)plan->updated)->name, show_span(seconds).text),
               g_strdup(HOW_TO_TELL FROM_THEN_ON));
    return true;
}

char *late_changes_advise(const TopK *examples, const char *advice)
{
    for (guint i = 0; i < examples->items->len; i++)
        if (example_at(examples, i)->late_change_at == 0)
            return g_strdup(advice);
    return g_strdup(examples->items->len == 0
                        ? advice
                        : "with no as_of, these may be late changes that were in flight; " HOW_TO_TELL);
}
