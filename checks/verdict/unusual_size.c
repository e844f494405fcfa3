/*
 * The usual size is the median of the same weekday. Until three of those are known, one odd day could decide it, so
 * the other days of its kind (working days, or weekend days) must agree, unless the fall is very deep. A size that is
 * far off is still excused by the last few days having been off in the same way, by growth, by the table's own noise,
 * or by a month's end.
 */
#include "checks/verdict/unusual_size.h"

#include <math.h>

enum { MIN_ROWS_OFF = 10, STANDARD_DEVIATIONS = 4, DAYS_TO_A_NEW_NORMAL = 3, WEEKS_TO_A_NEW_NORMAL = 2 };

/* A normal distribution's standard deviation, over its median absolute deviation. */
#define DEVIATION_PER_MEDIAN 1.4826

/* A count of independent events is Poisson: its standard deviation is the square root of its mean. */
bool size_differs_beyond_chance(double rows, double usual)
{
    return fabs(rows - usual) > fmax(MIN_ROWS_OFF, STANDARD_DEVIATIONS * sqrt(usual));
}

/* In rising order. */
typedef struct {
    double rows[SIZE_DAYS_BACK];
    int count;
} SortedSizes;

static void sizes_add(SortedSizes *sizes, double rows)
{
    int place = sizes->count++;
    for (; place > 0 && sizes->rows[place - 1] > rows; place--)
        sizes->rows[place] = sizes->rows[place - 1];
    sizes->rows[place] = rows;
}

static double median(const SortedSizes *sizes)
{
    return sizes->rows[sizes->count / 2];
}

static double nearest_in_range(const SortedSizes *sizes, double rows)
{
    return CLAMP(rows, sizes->rows[0], sizes->rows[sizes->count - 1]);
}

static bool is_known(const SizeHistory *history, int back)
{
    return history->days[back].sampled > 0;
}

static bool is_within(double a, double b, double factor)
{
    return MAX(a, b) < MIN(a, b) * factor || a == b;
}

/* Chance acts on the rows that were read, not on their number scaled up. */
static bool is_far_from(const SizeHistory *history, double usual, double factor)
{
    double sampled = 0;
    for (int back = 1; back <= SIZE_DAYS_BACK; back++)
        sampled = MAX(sampled, history->days[back].sampled);
    sampled = MIN(sampled, history->days[0].sampled);
    const double rows = history->days[0].rows;
    return !is_within(rows, usual, factor) && size_differs_beyond_chance(rows * sampled, usual * sampled) &&
           size_differs_beyond_chance(usual * sampled, rows * sampled);
}

/* How many days back the first known day is, if it is larger than all since, as a first full load is; else 0. */
static int first_load(const SizeHistory *history, double factor)
{
    int first = 0;
    double largest = 0;
    for (int back = 1; back <= SIZE_DAYS_BACK; back++) {
        if (!is_known(history, back))
            continue;
        largest = first > 0 ? MAX(largest, history->days[first].rows) : 0;
        first = back;
    }
    return history->days[first].rows > largest * sqrt(factor) ? first : 0;
}

typedef struct {
    const SizeHistory *history;
    double rows; /* the partition's own */
    double factor;
    int first_load;
} SizeQuestion;

typedef enum { ANY_DAYS, NO_FIRST_LOAD, ORDINARY_DAYS /* neither that, nor near a month's end */ } DayFilter;

static bool passes(const SizeQuestion *question, int back, DayFilter filter)
{
    return is_known(question->history, back) && (filter == ANY_DAYS || back != question->first_load) &&
           (filter != ORDINARY_DAYS || !is_near_month_end(days_before(question->history->partition, back)));
}

/* Of the weekday of the day `back` days ago, without that day itself. */
static SortedSizes weekday_sizes(const SizeQuestion *question, int back, DayFilter filter)
{
    SortedSizes sizes = {0};
    for (int week = 0; week <= WEEKS_BACK; week++) {
        const int other = back % DAYS_IN_WEEK + week * DAYS_IN_WEEK;
        if (other > 0 && other != back && passes(question, other, filter))
            sizes_add(&sizes, question->history->days[other].rows);
    }
    return sizes;
}

typedef enum { ANY_KIND, SAME_KIND } KindFilter;

static SortedSizes other_weekdays_sizes(const SizeQuestion *question, KindFilter kind, DayFilter filter)
{
    SortedSizes sizes = {0};
    for (int back = 1; back <= WEEKS_BACK * DAYS_IN_WEEK; back++)
        if (back % DAYS_IN_WEEK != 0 && passes(question, back, filter) &&
            (kind == ANY_KIND || is_same_kind_of_day(question->history->partition, back)))
            sizes_add(&sizes, question->history->days[back].rows);
    return sizes;
}

/* A fall is not unusual if it is only back to the size of the ordinary weeks. */
static bool is_far_from_weeks(const SizeQuestion *question, const SortedSizes *weeks)
{
    int alike = 0;
    for (int i = 0; i < weeks->count; i++)
        alike += is_within(question->rows, weeks->rows[i], sqrt(question->factor));
    if (alike >= WEEKS_TO_A_NEW_NORMAL || !is_far_from(question->history, median(weeks), question->factor))
        return false;
    const SortedSizes ordinary = weekday_sizes(question, 0, ORDINARY_DAYS);
    return question->rows > median(weeks) || ordinary.count == 0 ||
           is_far_from(question->history, median(&ordinary), question->factor);
}

static bool works_on_sundays(const SizeQuestion *question, double ordinary)
{
    const int days_since_sunday = (int)partition_weekday(question->history->partition) % DAYS_IN_WEEK;
    for (int back = days_since_sunday; back <= SIZE_DAYS_BACK; back += DAYS_IN_WEEK)
        if (back > 0 && passes(question, back, NO_FIRST_LOAD))
            return question->history->days[back].rows * sqrt(question->factor) > ordinary;
    return false;
}

/*
 * A weekend day may be like the other one or like a working day. Many tables rest on Sundays alone, so only a busy
 * Sunday shows that a weekend day should not be small.
 */
static bool is_far_from_other_weekdays(const SizeQuestion *question, double *usual)
{
    const bool weekend = is_weekend(question->history->partition);
    const SortedSizes others = other_weekdays_sizes(question, weekend ? ANY_KIND : SAME_KIND, NO_FIRST_LOAD);
    if (others.count == 0)
        return false;
    *usual = median(&others);
    if (weekend && question->rows < *usual && !works_on_sundays(question, *usual))
        return false;
    return is_far_from(question->history, nearest_in_range(&others, question->rows), question->factor);
}

/* Whether `usual`, from one or two days of this weekday, could hardly be a peak. */
static bool is_no_peak(const SizeQuestion *question, double usual)
{
    const SortedSizes others = other_weekdays_sizes(question, ANY_KIND, NO_FIRST_LOAD);
    if (weekday_sizes(question, 0, ORDINARY_DAYS).count == 0)
        return is_within(usual, median(&others), sqrt(question->factor));
    return usual < median(&others) * question->factor;
}

/* Days near a month's end may be `factor` times too large, so a fall from them must be that much deeper. */
static bool is_far_from_its_kind(const SizeQuestion *question, bool fell)
{
    SortedSizes kind = other_weekdays_sizes(question, SAME_KIND, fell ? ORDINARY_DAYS : NO_FIRST_LOAD);
    double factor = question->factor;
    if (kind.count == 0) {
        kind = other_weekdays_sizes(question, SAME_KIND, NO_FIRST_LOAD);
        factor *= question->factor;
    }
    return kind.count > 0 && fell == (question->rows < median(&kind)) &&
           is_far_from(question->history, median(&kind), factor);
}

static bool is_far_from_first_weeks(const SizeQuestion *question, double usual)
{
    if (!is_far_from(question->history, usual, question->factor))
        return false;
    if (question->rows > usual)
        return is_far_from_its_kind(question, false);
    const bool no_peak = is_no_peak(question, usual);
    if (no_peak && is_far_from(question->history, usual, question->factor * sqrt(question->factor)))
        return true;
    /* A quiet Sunday is far from any Saturday, and from a Sunday at a month's end. */
    const bool may_be_rest = !no_peak && partition_weekday(question->history->partition) == G_DATE_SUNDAY &&
                             !is_far_from(question->history, usual, question->factor * question->factor);
    return !may_be_rest && is_far_from_its_kind(question, true);
}

static bool is_far_off(const SizeQuestion *question, UsualSize *usual)
{
    const SortedSizes weeks = weekday_sizes(question, 0, ANY_DAYS);
    *usual = (UsualSize){.rows = median(&weeks), .of_weekday = true};
    if (weeks.count >= MIN_EARLIER_WEEKS)
        return is_far_from_weeks(question, &weeks);
    if (weeks.count + other_weekdays_sizes(question, ANY_KIND, ANY_DAYS).count < MIN_EARLIER_DAYS)
        return false;
    const SortedSizes first_weeks = weekday_sizes(question, 0, NO_FIRST_LOAD);
    usual->of_weekday = first_weeks.count > 0;
    if (!usual->of_weekday)
        return is_far_from_other_weekdays(question, &usual->rows);
    usual->rows = nearest_in_range(&first_weeks, question->rows);
    return is_far_from_first_weeks(question, usual->rows);
}

/* That day's usual size, or `fallback` if no ordinary day of its weekday is known. */
static double usual_on(const SizeQuestion *question, int back, double fallback)
{
    const SortedSizes weeks = weekday_sizes(question, back, ORDINARY_DAYS);
    return weeks.count > 0 ? median(&weeks) : fallback;
}

/* A month's end is expected to bring `factor` times the usual size, or as much as an earlier one did. */
static bool is_month_end_rise(const SizeQuestion *question, double usual)
{
    const SizeHistory *history = question->history;
    if (question->rows < usual || !is_near_month_end(history->partition))
        return false;
    double rise = question->factor;
    for (int back = DAYS_IN_WEEK; back <= SIZE_DAYS_BACK; back++) {
        if (!passes(question, back, NO_FIRST_LOAD) || passes(question, back, ORDINARY_DAYS))
            continue;
        const double usual_then = usual_on(question, back, usual);
        if (size_differs_beyond_chance(history->days[back].rows, usual_then))
            rise = MAX(rise, history->days[back].rows / MAX(usual_then, 1));
    }
    const double expected = MAX(usual, 1 / history->days[0].sampled) * rise;
    return question->rows < expected || !is_far_from(history, expected, question->factor);
}

/*
 * Each of the last days had this size, or was off its own usual size by as much. A day that is usually unlike this one,
 * such as a quiet Sunday before a Monday, counts only in the second way, and does not end the run.
 */
static bool is_new_normal(const SizeQuestion *question, double usual)
{
    const double alike = sqrt(question->factor);
    int days = 0;
    for (int back = 1; back <= DAYS_IN_WEEK && days < DAYS_TO_A_NEW_NORMAL; back++) {
        if (!is_known(question->history, back))
            continue;
        const double rows_then = question->history->days[back].rows;
        const double usual_then = usual_on(question, back, usual);
        const bool comparable = is_within(usual_then, usual, alike);
        const bool moved_alike =
            size_differs_beyond_chance(rows_then, usual_then) &&
            is_within(question->rows * MAX(usual_then, 1), rows_then * MAX(usual, 1), question->factor);
        if (moved_alike || (comparable && is_within(question->rows, rows_then, alike)))
            days++;
        else if (comparable)
            return false;
    }
    return days == DAYS_TO_A_NEW_NORMAL;
}

/* How many times their usual sizes the last week's days were, as growth makes them; 1 if too few can tell. */
static double recent_level(const SizeQuestion *question)
{
    SortedSizes levels = {0};
    for (int back = 1; back <= DAYS_IN_WEEK; back++) {
        const double usual = usual_on(question, back, 0);
        if (is_known(question->history, back) && usual > 0)
            sizes_add(&levels, question->history->days[back].rows / usual);
    }
    return levels.count > DAYS_IN_WEEK / 2 + 1 ? median(&levels) : 1;
}

/*
 * The factor, or more for a table whose days often differ much from the week before. It stays below the factor's
 * power of 1.5, so that no noise hides a collapse.
 */
static double factor_above_noise(const SizeQuestion *question, double usual)
{
    const DaySize *days = question->history->days;
    SortedSizes changes = {0};
    for (int back = 1; back + DAYS_IN_WEEK <= SIZE_DAYS_BACK; back++) {
        const double rows = days[back].rows;
        const double week_before = days[back + DAYS_IN_WEEK].rows;
        if (passes(question, back, ORDINARY_DAYS) && passes(question, back + DAYS_IN_WEEK, ORDINARY_DAYS) &&
            is_within(rows, usual, question->factor) && MIN(rows, week_before) > 0)
            sizes_add(&changes, fabs(log(rows / week_before)));
    }
    if (changes.count < DAYS_IN_WEEK)
        return question->factor;
    const double noise = exp(STANDARD_DEVIATIONS * DEVIATION_PER_MEDIAN * median(&changes));
    return CLAMP(noise, question->factor, question->factor * sqrt(question->factor));
}

bool size_is_unusual(const SizeHistory *history, double factor, UsualSize *usual)
{
    const SizeQuestion question = {
        .history = history, .rows = history->days[0].rows, .factor = factor, .first_load = first_load(history, factor)};
    if (!is_far_off(&question, usual) || is_new_normal(&question, usual->rows))
        return false;
    const double level = recent_level(&question);
    const double expected = usual->rows * (question.rows > usual->rows ? MAX(level, 1) : MIN(level, 1));
    return is_far_from(history, expected, factor_above_noise(&question, usual->rows)) &&
           !is_month_end_rise(&question, expected);
}
