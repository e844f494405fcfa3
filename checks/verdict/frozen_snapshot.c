/*
 * The days that have the partition's digest are the freeze. Each day before them either changed, did not, or cannot be
 * told, because it or the day before has no digest. A pause is a run of days that did not change. Pauses within a
 * weekend show that the table rests then. In a table that does not, one pause of some days may have been an earlier
 * freeze. Any other shows a table that does not change every day.
 */
#include "checks/verdict/frozen_snapshot.h"

enum {
    FROZEN_AFTER_DAYS = 2,
    DAYS_TO_A_NEW_NORMAL = DAYS_IN_WEEK,
    MIN_CHANGES_WITH_PAUSES = 20, /* four working weeks */
};
#define LOADED_TOGETHER (12 * G_TIME_SPAN_HOUR)

static bool are_comparable(const DayDigest *a, const DayDigest *b)
{
    return a->digest != NULL && b->digest != NULL && g_strcmp0(a->layout, b->layout) == 0;
}

static bool are_equal(const DayDigest *a, const DayDigest *b)
{
    return are_comparable(a, b) && g_str_equal(a->digest, b->digest);
}

bool snapshot_changed_since_yesterday(const DigestHistory *history)
{
    return history->days[1].digest != NULL && !are_equal(&history->days[0], &history->days[1]);
}

/* How far back the partition's digest goes, over days that have none. */
static int unchanged_days(const DigestHistory *history)
{
    int days = 0;
    for (int back = 1; back <= DIGEST_DAYS_BACK; back++) {
        if (are_equal(&history->days[0], &history->days[back]))
            days = back;
        else if (history->days[back].digest != NULL)
            break;
    }
    return days;
}

/* Of `days` days, from `back` days ago backwards. */
static int working_days(const DigestHistory *history, int back, int days)
{
    int count = 0;
    for (int i = 0; i < days; i++)
        count += !is_weekend(days_before(history->partition, back + i));
    return count;
}

typedef struct {
    int changes;
    int weekdays; /* how many of the seven have been seen to change or not to */
    int weekend_pauses;
    int long_pauses;
    int other_pauses;
    int64_t first_read_at;
} ChangeRhythm;

static void count_pause(ChangeRhythm *rhythm, const DigestHistory *history, int back, int days)
{
    if (days == 0)
        return;
    if (working_days(history, back, days) == 0)
        rhythm->weekend_pauses++;
    else if (days >= FROZEN_AFTER_DAYS && days <= DAYS_TO_A_NEW_NORMAL)
        rhythm->long_pauses++;
    else
        rhythm->other_pauses++;
}

static ChangeRhythm rhythm_from(const DigestHistory *history, int from)
{
    ChangeRhythm rhythm = {.first_read_at = history->days[from].read_at};
    bool seen[DAYS_IN_WEEK] = {false};
    int pause = 0;
    for (int back = from; back < DIGEST_DAYS_BACK; back++) {
        const DayDigest *day = &history->days[back];
        if (are_comparable(day, day + 1)) {
            rhythm.weekdays += !seen[back % DAYS_IN_WEEK];
            seen[back % DAYS_IN_WEEK] = true;
            rhythm.changes += !are_equal(day, day + 1);
            rhythm.first_read_at = MIN(rhythm.first_read_at, day[1].read_at);
        }
        if (are_equal(day, day + 1)) {
            pause++;
        } else {
            count_pause(&rhythm, history, back - pause, pause);
            pause = 0;
        }
    }
    count_pause(&rhythm, history, DIGEST_DAYS_BACK - pause, pause);
    return rhythm;
}

static bool changes_daily(const ChangeRhythm *rhythm)
{
    const bool has_pauses = rhythm->weekend_pauses + rhythm->long_pauses > 0;
    const int long_pauses_allowed = rhythm->weekend_pauses > 0 ? 0 : 1;
    return rhythm->weekdays >= MIN_EARLIER_DAYS && rhythm->other_pauses == 0 &&
           rhythm->long_pauses <= long_pauses_allowed && (!has_pauses || rhythm->changes >= MIN_CHANGES_WITH_PAUSES);
}

/* Missed days that are loaded at one time all get that time's source. It shows only where loads are usually apart. */
static bool is_backfill(const DigestHistory *history, const ChangeRhythm *rhythm, int days)
{
    const int64_t began = history->days[days].read_at;
    return ABS(history->days[0].read_at - began) < LOADED_TOGETHER && began - rhythm->first_read_at > G_TIME_SPAN_DAY;
}

bool snapshot_is_frozen(const DigestHistory *history, Freeze *freeze)
{
    const int days = unchanged_days(history);
    if (days < FROZEN_AFTER_DAYS || days > DAYS_TO_A_NEW_NORMAL)
        return false;
    const ChangeRhythm rhythm = rhythm_from(history, days);
    *freeze = (Freeze){.days = days, .rests_weekends = rhythm.weekend_pauses > 0};
    const int missed_changes = freeze->rests_weekends ? working_days(history, 0, days) : days;
    return missed_changes >= FROZEN_AFTER_DAYS && changes_daily(&rhythm) && !is_backfill(history, &rhythm, days);
}
