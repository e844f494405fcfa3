/*
 * The days just before the partition on which the column was also often NULL are taken to be the same fault, and are
 * left out of what is usual until they have lasted a week. The column must have been seldom NULL before them, both on
 * this kind of day (working days, or weekend days) and on this weekday.
 */
#include "checks/verdict/emptied_column.h"

/* Of 20 rows that are each NULL one time in ten, most are NULL less than once in a million days. */
enum { MIN_ROWS = 20, RECENT_DAYS = 2 * DAYS_IN_WEEK, MIN_CHECKS_TO_A_NEW_NORMAL = 3, MIN_DAYS_BEFORE_FAULT = 3 };
#define SELDOM 0.1
#define OFTEN 0.25
#define MONTH_END_RISE 1.5

bool null_history_needs(int back)
{
    return back <= RECENT_DAYS || back % DAYS_IN_WEEK == 0;
}

bool is_mostly_null(DayNulls day)
{
    return day.rows >= MIN_ROWS && day.nulls > day.rows / 2;
}

static bool is_often_null(DayNulls day)
{
    return (double)day.nulls > OFTEN * (double)day.rows;
}

typedef struct {
    int days;
    int often_null_days;
    double rows; /* these two are of the other days, scaled up from samples */
    double nulls;
} NullTally;

static void tally_add(NullTally *tally, DayNulls day)
{
    tally->days++;
    if (is_often_null(day)) {
        tally->often_null_days++;
        return;
    }
    tally->rows += (double)day.rows / day.sampled;
    tally->nulls += (double)day.nulls / day.sampled;
}

typedef struct {
    int checked_days; /* empty ones too */
    int fault_days;   /* the unbroken run of days before the partition on which it was often NULL */
    int fault_began;  /* that many days back */
    NullTally all;    /* these are of the days before that run */
    NullTally same_kind;
    NullTally same_weekday;
} NullBaseline;

static NullBaseline baseline_of(const NullHistory *history)
{
    NullBaseline baseline = {0};
    for (int back = 1; back <= NULLS_DAYS_BACK; back++) {
        const DayNulls day = history->days[back];
        baseline.checked_days += day.sampled > 0;
        if (day.rows <= 0)
            continue;
        if (baseline.all.days == 0 && is_often_null(day)) {
            baseline.fault_days++;
            baseline.fault_began = back;
            continue;
        }
        tally_add(&baseline.all, day);
        if (is_same_kind_of_day(history->partition, back))
            tally_add(&baseline.same_kind, day);
        if (back % DAYS_IN_WEEK == 0)
            tally_add(&baseline.same_weekday, day);
    }
    return baseline;
}

static bool has_enough_days(const NullBaseline *baseline)
{
    return baseline->same_weekday.days >= MIN_EARLIER_WEEKS ||
           (baseline->all.days >= MIN_DAYS_BEFORE_FAULT && baseline->checked_days >= MIN_EARLIER_DAYS);
}

/* An earlier fault may have taken a quarter of the days, and fewer than half of this weekday's. */
static bool was_seldom_null(const NullBaseline *baseline)
{
    const NullTally *kind = &baseline->same_kind;
    const NullTally *weekday = &baseline->same_weekday;
    return kind->rows >= MIN_ROWS && kind->often_null_days * 4 <= kind->days && kind->nulls <= SELDOM * kind->rows &&
           weekday->often_null_days * 2 < MAX(weekday->days, 1);
}

/* A month's closing adds rows that lack the column, while the everyday rows still have it. */
static bool is_month_end_batch(const NullHistory *history, const NullTally *kind)
{
    const DayNulls day = history->days[0];
    const double usual_rows = kind->rows / (kind->days - kind->often_null_days) * day.sampled;
    return is_near_month_end(history->partition) && (double)day.rows >= MONTH_END_RISE * usual_rows &&
           (double)(day.rows - day.nulls) >= usual_rows / 2;
}

bool column_is_emptied(const NullHistory *history, double *usual_share)
{
    if (!is_mostly_null(history->days[0]))
        return false;
    const NullBaseline baseline = baseline_of(history);
    const bool is_new_normal =
        baseline.fault_began >= DAYS_IN_WEEK && baseline.fault_days >= MIN_CHECKS_TO_A_NEW_NORMAL;
    if (is_new_normal || !has_enough_days(&baseline) || !was_seldom_null(&baseline))
        return false;
    *usual_share = baseline.same_kind.nulls / baseline.same_kind.rows;
    return !is_month_end_batch(history, &baseline.same_kind);
}
