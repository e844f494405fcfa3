/*
 * Each changed value in the sample already has a pattern (value_patterns.h). For each column, a pattern is reported as
 * a cause if it covers at least as many rows as are left unexplained. Rows that simply missed an update are set aside
 * first.
 */
#include "checks/verdict/value_causes.h"

#include "checks/verdict/causes.h"
#include "common/format.h"

#include <inttypes.h>

/*
 * The changes of one pattern in one column. For a pattern with a constant, such as a shift, only those with the
 * commonest constant.
 */
typedef struct {
    int64_t rows;
    int64_t detail; /* that constant, or else the largest */
    bool conclusive;
    bool cut;
    bool alone; /* no other column differs in these rows */
} PatternSummary;

typedef struct {
    const DiffEvidence *evidence;
    const TopK *changed;
    int64_t examined;
    int64_t paired; /* rows that both sides have */
    bool sampled;
    bool clock_is_off; /* updated_column is shifted throughout, so a later one at the source means nothing */
} CauseSearch;

static const ValueChange *change_in(const Example *example, size_t column)
{
    for (guint i = 0; i < example->changes->len; i++)
        if (g_array_index(example->changes, ValueChange, i).column == column)
            return &g_array_index(example->changes, ValueChange, i);
    return NULL;
}

/* Any change at all is to be expected in a row that missed an update. */
static bool is_stale(const CauseSearch *search, const Example *example)
{
    return example->updated_later && !search->clock_is_off;
}

static const ValueChange *counted_change(const CauseSearch *search, guint position, size_t column, Pattern pattern)
{
    const Example *example = example_at(search->changed, position);
    const ValueChange *change = is_stale(search, example) ? NULL : change_in(example, column);
    return change != NULL && change->pattern == pattern ? change : NULL;
}

static bool is_constant(Pattern pattern)
{
    return pattern == PATTERN_SHIFT || pattern == PATTERN_FROM_NULL || pattern == PATTERN_TO_NULL;
}

/* By majority vote. */
static int64_t commonest_detail(const CauseSearch *search, size_t column, Pattern pattern)
{
    int64_t leader = 0;
    int64_t lead = 0;
    for (guint i = 0; i < search->changed->items->len; i++) {
        const ValueChange *change = counted_change(search, i, column, pattern);
        if (change == NULL)
            continue;
        leader = lead == 0 ? change->detail : leader;
        lead += change->detail == leader ? 1 : -1;
    }
    return leader;
}

/* `*outliers` grows by the changes of this pattern that have another constant. */
static PatternSummary summarize_pattern(const CauseSearch *search, size_t column, Pattern pattern, int64_t *outliers)
{
    PatternSummary summary = {.detail = is_constant(pattern) ? commonest_detail(search, column, pattern) : UNBOUNDED,
                              .alone = true};
    for (guint i = 0; i < search->changed->items->len; i++) {
        const ValueChange *change = counted_change(search, i, column, pattern);
        const Example *example = example_at(search->changed, i);
        if (change == NULL)
            continue;
        if (is_constant(pattern) && change->detail != summary.detail) {
            *outliers += example->count;
            continue;
        }
        summary.rows += example->count;
        summary.detail = MAX(summary.detail, change->detail);
        summary.conclusive = change->conclusive;
        summary.cut = summary.cut || change->cut;
        summary.alone = summary.alone && example->changes->len == 1;
    }
    return summary;
}

static void explain_precision(const PlanColumn *column, const PatternSummary *summary, const char *where,
                              TableResult *result)
{
    const DbType *type = column->comparison.types[TARGET];
    const bool time = column->comparison.kind != COMPARE_NUMBER;
    const bool beyond_rules = summary->detail == UNBOUNDED;
    g_autofree char *how =
        beyond_rules ? g_strdup(time ? "cut to its date" : "rounded to the nearest float")
        : summary->detail == 0
            ? g_strconcat(summary->cut ? "cut" : "rounded", time ? " to whole seconds" : " to whole numbers", NULL)
            : g_strdup_printf("%s to %" PRId64 " decimal places", summary->cut ? "cut" : "rounded", summary->detail);
    g_autofree char *rule = beyond_rules ? g_strdup(time ? "source_sql" : "digits")
                                         : g_strdup_printf("scale = %" PRId64 "%s", summary->detail,
                                                           summary->cut ? " and rounding = \"truncate\"" : "");
    causes_add(result, "precision_loss", g_strdup_printf("%s is %s", where, how),
               g_strdup_printf("%s is %s at the target: widen it or the sync's type, and reload; or allow it with %s",
                               column->name, type->name, rule));
}

static void explain_truncation(const PlanColumn *column, const PatternSummary *summary, const char *where,
                               TableResult *result)
{
    const DbType *type = column->comparison.types[TARGET];
    if (!summary->cut)
        causes_add(
            result, "truncation", g_strdup_printf("%s has lost its trailing spaces", where),
            g_strdup("stop the sync from trimming, and reload; or allow it with source_sql = \"rtrim({column})\""));
    else
        causes_add(
            result, "truncation",
            g_strdup_printf("%s is cut short, to a length of at most %s", where, show_count(summary->detail).text),
            g_strdup_printf("%s is %s at the target%s, and reload", column->name, type->name,
                            type->length == summary->detail
                                ? ": widen it"
                                : ": if that is wide enough, see what in the sync cuts it"));
}

static void explain(const CauseSearch *search, size_t position, Pattern pattern, const PatternSummary *summary,
                    TableResult *result)
{
    const PlanColumn *column = plan_column(search->evidence->plan, position);
    g_autofree char *rows = causes_share(summary->rows, search->examined, search->sampled, "changed");
    g_autofree char *where = g_strdup_printf("in %s, %s%s", rows, summary->alone ? "only " : "", column->name);
    switch (pattern) {
    case PATTERN_SHIFT:
        causes_add(
            result, "time_shift",
            g_strdup_printf("%s is %s %s at the target", where, show_span(ABS(summary->detail)).text,
                            summary->detail > 0 ? "later" : "earlier"),
            g_strdup("correct the time zone of the sync's sessions, and reload; if the two sides are meant to keep "
                     "different zones, set each connection's timezone"));
        break;
    case PATTERN_PRECISION:
        explain_precision(column, summary, where, result);
        break;
    case PATTERN_TRUNCATION:
        explain_truncation(column, summary, where, result);
        break;
    case PATTERN_CHARSET:
        causes_add(
            result, "charset",
            g_strdup_printf("%s has %s", where,
                            summary->detail != 0 ? "its non-ASCII text encoded twice"
                                                 : "'?' or U+FFFD for non-ASCII characters"),
            g_strdup(
                "make the target column and both of the sync's connections use UTF-8 (utf8mb4 on MySQL), and reload"));
        break;
    default:
        causes_add(
            result, "null_mapping",
            g_strdup_printf("%s is NULL at the %s, and one constant at the %s", where,
                            side_name(pattern == PATTERN_TO_NULL), side_name(pattern != PATTERN_TO_NULL)),
            g_strdup("check the sync's setting for NULLs and the target column's default, and reload; if it is meant, "
                     "say so with source_sql"));
    }
}

/* Unless one value is conclusive, a pattern needs two rows. */
static void explain_column(const CauseSearch *search, size_t column, TableResult *result)
{
    PatternSummary summaries[PATTERNS];
    int64_t unexplained = 0;
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        summaries[pattern] = summarize_pattern(search, column, pattern, &unexplained);
    unexplained += summaries[PATTERN_NONE].rows;
    for (Pattern pattern = PATTERN_NONE + 1; pattern < PATTERNS; pattern++) {
        const PatternSummary *summary = &summaries[pattern];
        const bool conclusive = summary->conclusive && (pattern != PATTERN_SHIFT || search->paired == 1);
        if (summary->rows >= MAX(unexplained, conclusive ? 1 : 2))
            explain(search, column, pattern, summary, result);
    }
}

/* If nearly every row's update time is shifted, and every other change has a pattern too, a clock or zone is wrong. */
static bool is_clock_off(CauseSearch search)
{
    const DiffEvidence *evidence = search.evidence;
    const int64_t differing = MAX(search.examined, evidence->graded[ROW_CHANGED] + evidence->classification.stale);
    if (evidence->plan->updated == NO_COLUMN ||
        (double)differing * evidence->extrapolation_factor < 0.9 * (double)search.paired)
        return false;
    search.clock_is_off = true;
    int64_t outliers = 0;
    const PatternSummary shift = summarize_pattern(&search, (size_t)evidence->plan->updated, PATTERN_SHIFT, &outliers);
    int64_t only_times = 0;
    for (guint i = 0; i < search.changed->items->len; i++) {
        const Example *example = example_at(search.changed, i);
        bool patterned = true;
        for (guint k = 0; k < example->changes->len; k++)
            patterned = patterned && g_array_index(example->changes, ValueChange, k).pattern != PATTERN_NONE;
        only_times += patterned ? example->count : 0;
    }
    return MIN(shift.rows, only_times) > search.examined / 2 && (shift.conclusive || shift.rows > 1);
}

static void find_missed_updates(const CauseSearch *search, TableResult *result)
{
    const DiffEvidence *evidence = search->evidence;
    const Plan *plan = evidence->plan;
    int64_t stale = 0;
    for (guint i = 0; i < search->changed->items->len; i++)
        stale += is_stale(search, example_at(search->changed, i)) ? example_at(search->changed, i)->count : 0;
    const CanonicalValue source = measures_watermark(&evidence->measures, WATERMARK_UPDATED, SOURCE);
    const CanonicalValue target = measures_watermark(&evidence->measures, WATERMARK_UPDATED, TARGET);
    const int64_t lag = canonical_seconds_later(&source, &target);
    const bool only_lag = !evidence->classified_all && search->examined == 0 && plan_has_key(plan) &&
                          evidence->graded[ROW_MISSING] == 0 && plan->request.level == LEVEL_L2 && lag > 0 &&
                          measures_differ(&evidence->measures);
    if (stale == 0 && !only_lag)
        return;
    const char *name = plan_column(plan, (size_t)plan->updated)->name;
    g_autofree char *rows = causes_share(stale, search->examined, search->sampled, "changed");
    causes_add(
        result, "missed_updates",
        only_lag ? g_strdup_printf("no row is missing, but the latest %s is %s later at the source", name,
                                   show_span(lag).text)
                 : g_strdup_printf("in %s, %s is later at the source", rows, name),
        g_strdup_printf("make the sync select rows by %s, not by when they were created, and reload; if the updates "
                        "came after the sync, give its signal an as_of",
                        name));
}

void causes_from_values(const DiffEvidence *evidence, TableResult *result)
{
    CauseSearch search = {.evidence = evidence,
                          .changed = &evidence->examples.graded[ROW_CHANGED],
                          .paired = evidence->rows.side[SOURCE] - evidence->rows.kind[ROW_MISSING]};
    search.examined = example_rows(search.changed);
    search.sampled = search.changed->trimmed || search.examined < evidence->graded[ROW_CHANGED];
    search.clock_is_off = is_clock_off(search);
    find_missed_updates(&search, result);
    for (size_t column = 0; column < evidence->plan->role_end[ROLE_MEASURED]; column++)
        explain_column(&search, column, result);
}
