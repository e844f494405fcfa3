/* Causes that show in the values of changed rows. */
#include "checks/verdict/causes.h"
#include "common/format.h"

#include <inttypes.h>

/* The changes of one pattern in one column. Where the pattern is a constant, only those with the commonest. */
typedef struct {
    int64_t rows;
    int64_t detail; /* that constant, or else the largest */
    bool telling;
    bool cut;
    bool alone; /* no other column differs in these rows */
} Trend;

typedef struct {
    const Evidence *evidence;
    const Best *changed;
    int64_t examined;
    int64_t paired; /* rows that both sides have */
    bool sampled;
    bool clock_is_off; /* updated_column is shifted throughout, so a later one at the source means nothing */
} Inquiry;

static const Change *change_in(const Example *example, size_t column)
{
    for (guint i = 0; i < example->changes->len; i++)
        if (g_array_index(example->changes, Change, i).column == column)
            return &g_array_index(example->changes, Change, i);
    return NULL;
}

/* Any change at all is to be expected in a row that missed an update. */
static bool is_stale(const Inquiry *inquiry, const Example *example)
{
    return example->updated_later && !inquiry->clock_is_off;
}

static const Change *counted_change(const Inquiry *inquiry, guint position, size_t column, Pattern pattern)
{
    const Example *example = example_at(inquiry->changed, position);
    const Change *change = is_stale(inquiry, example) ? NULL : change_in(example, column);
    return change != NULL && change->pattern == pattern ? change : NULL;
}

static bool is_constant(Pattern pattern)
{
    return pattern == PATTERN_SHIFT || pattern == PATTERN_FROM_NULL || pattern == PATTERN_TO_NULL;
}

/* By majority vote. */
static int64_t commonest_detail(const Inquiry *inquiry, size_t column, Pattern pattern)
{
    int64_t leader = 0;
    int64_t lead = 0;
    for (guint i = 0; i < inquiry->changed->items->len; i++) {
        const Change *change = counted_change(inquiry, i, column, pattern);
        if (change == NULL)
            continue;
        leader = lead == 0 ? change->detail : leader;
        lead += change->detail == leader ? 1 : -1;
    }
    return leader;
}

/* `*strays` grows by the changes of this pattern that do not share its constant. */
static Trend trend_of(const Inquiry *inquiry, size_t column, Pattern pattern, int64_t *strays)
{
    Trend trend = {.detail = is_constant(pattern) ? commonest_detail(inquiry, column, pattern) : UNBOUNDED,
                   .alone = true};
    for (guint i = 0; i < inquiry->changed->items->len; i++) {
        const Change *change = counted_change(inquiry, i, column, pattern);
        const Example *example = example_at(inquiry->changed, i);
        if (change == NULL)
            continue;
        if (is_constant(pattern) && change->detail != trend.detail) {
            *strays += example->count;
            continue;
        }
        trend.rows += example->count;
        trend.detail = MAX(trend.detail, change->detail);
        trend.telling = change->telling;
        trend.cut = trend.cut || change->cut;
        trend.alone = trend.alone && example->changes->len == 1;
    }
    return trend;
}

static void explain_precision(const PlanColumn *column, const Trend *trend, const char *where, TableResult *result)
{
    const DbType *type = column->comparison.types[TARGET];
    const bool time = column->comparison.kind != COMPARE_NUMBER;
    const bool beyond_rules = trend->detail == UNBOUNDED;
    g_autofree char *how =
        beyond_rules ? g_strdup(time ? "cut to its date" : "rounded to the nearest float")
        : trend->detail == 0
            ? g_strconcat(trend->cut ? "cut" : "rounded", time ? " to whole seconds" : " to whole numbers", NULL)
            : g_strdup_printf("%s to %" PRId64 " decimal places", trend->cut ? "cut" : "rounded", trend->detail);
    g_autofree char *rule = beyond_rules ? g_strdup(time ? "source_sql" : "digits")
                                         : g_strdup_printf("scale = %" PRId64 "%s", trend->detail,
                                                           trend->cut ? " and rounding = \"truncate\"" : "");
    causes_add(result, "precision_loss", g_strdup_printf("%s is %s", where, how),
               g_strdup_printf("%s is %s at the target: widen it or the sync's type, and reload; or allow it with %s",
                               column->name, type->name, rule));
}

static void explain_truncation(const PlanColumn *column, const Trend *trend, const char *where, TableResult *result)
{
    const DbType *type = column->comparison.types[TARGET];
    if (!trend->cut)
        causes_add(
            result, "truncation", g_strdup_printf("%s has lost its trailing spaces", where),
            g_strdup("stop the sync from trimming, and reload; or allow it with source_sql = \"rtrim({column})\""));
    else
        causes_add(result, "truncation",
                   g_strdup_printf("%s is cut short, to a length of at most %s", where, show_count(trend->detail).text),
                   g_strdup_printf("%s is %s at the target%s, and reload", column->name, type->name,
                                   type->length == trend->detail
                                       ? ": widen it"
                                       : ": if that is wide enough, see what in the sync cuts it"));
}

static void explain(const Inquiry *inquiry, size_t position, Pattern pattern, const Trend *trend, TableResult *result)
{
    const PlanColumn *column = plan_column(inquiry->evidence->plan, position);
    g_autofree char *rows = causes_share(trend->rows, inquiry->examined, inquiry->sampled, "changed");
    g_autofree char *where = g_strdup_printf("in %s, %s%s", rows, trend->alone ? "only " : "", column->name);
    switch (pattern) {
    case PATTERN_SHIFT:
        causes_add(
            result, "time_shift",
            g_strdup_printf("%s is %s %s at the target", where, show_span(ABS(trend->detail)).text,
                            trend->detail > 0 ? "later" : "earlier"),
            g_strdup("correct the time zone of the sync's sessions, and reload; if the two sides are meant to keep "
                     "different zones, set each connection's timezone"));
        break;
    case PATTERN_PRECISION:
        explain_precision(column, trend, where, result);
        break;
    case PATTERN_TRUNCATION:
        explain_truncation(column, trend, where, result);
        break;
    case PATTERN_CHARSET:
        causes_add(
            result, "charset",
            g_strdup_printf("%s has %s", where,
                            trend->detail != 0 ? "its non-ASCII text encoded twice"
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

/* A pattern must explain at least as many of a column's changes as no pattern does. */
static void inquire_into(const Inquiry *inquiry, size_t column, TableResult *result)
{
    Trend trends[PATTERNS];
    int64_t unexplained = 0;
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        trends[pattern] = trend_of(inquiry, column, pattern, &unexplained);
    unexplained += trends[PATTERN_NONE].rows;
    for (Pattern pattern = PATTERN_NONE + 1; pattern < PATTERNS; pattern++) {
        const Trend *trend = &trends[pattern];
        const bool telling = trend->telling && (pattern != PATTERN_SHIFT || inquiry->paired == 1);
        if (trend->rows >= MAX(unexplained, telling ? 1 : 2))
            explain(inquiry, column, pattern, trend, result);
    }
}

/* A shift of nearly every row's update time, with no change but to times, is a clock's doing. */
static bool is_clock_off(Inquiry inquiry)
{
    const Evidence *evidence = inquiry.evidence;
    const int64_t differing = MAX(inquiry.examined, evidence->graded[ROW_CHANGED] + evidence->judgement.stale);
    if (evidence->plan->updated == NO_COLUMN || (double)differing * evidence->shortfall < 0.9 * (double)inquiry.paired)
        return false;
    inquiry.clock_is_off = true;
    int64_t strays = 0;
    const Trend shift = trend_of(&inquiry, (size_t)evidence->plan->updated, PATTERN_SHIFT, &strays);
    int64_t only_times = 0;
    for (guint i = 0; i < inquiry.changed->items->len; i++) {
        const Example *example = example_at(inquiry.changed, i);
        bool patterned = true;
        for (guint k = 0; k < example->changes->len; k++)
            patterned = patterned && g_array_index(example->changes, Change, k).pattern != PATTERN_NONE;
        only_times += patterned ? example->count : 0;
    }
    return MIN(shift.rows, only_times) > inquiry.examined / 2 && (shift.telling || shift.rows > 1);
}

static void find_missed_updates(const Inquiry *inquiry, TableResult *result)
{
    const Evidence *evidence = inquiry->evidence;
    const Plan *plan = evidence->plan;
    int64_t stale = 0;
    for (guint i = 0; i < inquiry->changed->items->len; i++)
        stale += is_stale(inquiry, example_at(inquiry->changed, i)) ? example_at(inquiry->changed, i)->count : 0;
    const Canon source = measures_peak(&evidence->measures, PEAK_UPDATED, SOURCE);
    const Canon target = measures_peak(&evidence->measures, PEAK_UPDATED, TARGET);
    const int64_t lag = judge_seconds_later(&source, &target);
    const bool only_lag = !evidence->resolved && inquiry->examined == 0 && plan_has_key(plan) &&
                          evidence->graded[ROW_MISSING] == 0 && plan->request.level == LEVEL_L2 && lag > 0 &&
                          measures_differ(&evidence->measures);
    if (stale == 0 && !only_lag)
        return;
    const char *name = plan_column(plan, (size_t)plan->updated)->name;
    g_autofree char *rows = causes_share(stale, inquiry->examined, inquiry->sampled, "changed");
    causes_add(
        result, "missed_updates",
        only_lag ? g_strdup_printf("no row is missing, but the latest %s is %s later at the source", name,
                                   show_span(lag).text)
                 : g_strdup_printf("in %s, %s is later at the source", rows, name),
        g_strdup_printf("make the sync select rows by %s, not by when they were created, and reload; if the updates "
                        "came after the sync, give its signal an as_of",
                        name));
}

void causes_from_values(const Evidence *evidence, TableResult *result)
{
    Inquiry inquiry = {.evidence = evidence,
                       .changed = &evidence->examples.graded[ROW_CHANGED],
                       .paired = evidence->rows.side[SOURCE] - evidence->rows.kind[ROW_MISSING]};
    inquiry.examined = example_rows(inquiry.changed);
    inquiry.sampled = inquiry.changed->trimmed || inquiry.examined < evidence->graded[ROW_CHANGED];
    inquiry.clock_is_off = is_clock_off(inquiry);
    find_missed_updates(&inquiry, result);
    for (size_t column = 0; column < evidence->plan->role_end[ROLE_MEASURED]; column++)
        inquire_into(&inquiry, column, result);
}
