/* Which pauses in a snapshot's changes are a freeze. */
#include "tests/unit/unit.h"

#include "checks/verdict/frozen_snapshot.h"

#define BUSY_WEEK "xxxxxxx"
#define OFFICE_WEEK "xxxxx.."
#define OFFICE_MONTH OFFICE_WEEK OFFICE_WEEK OFFICE_WEEK OFFICE_WEEK

/*
 * A letter for each day from a Monday: x changed, ? has no digest, L has the same digest in another layout. The others
 * did not change, and of those only F must be frozen.
 */
static void assert_freezes(const char *days)
{
    Partition monday;
    assert_true(partition_parse("2026-11-09", &monday, NULL));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autofree char *found = g_strdup(days);
    DigestHistory history = {0};
    int version = 0;
    const char *layout = "old";
    for (int day = 0; days[day] != '\0'; day++) {
        version += days[day] == 'x';
        layout = days[day] == 'L' ? "new" : layout;
        g_autofree char *digest = g_strdup_printf("%d", version);
        memmove(&history.days[1], &history.days[0], DIGEST_DAYS_BACK * sizeof history.days[0]);
        history.partition = partition_add(monday, day);
        history.days[0] = (DayDigest){.digest = days[day] == '?' ? NULL : g_string_chunk_insert(texts, digest),
                                      .layout = layout,
                                      .read_at = day * G_TIME_SPAN_DAY};
        Freeze freeze;
        if (snapshot_is_frozen(&history, &freeze))
            found[day] = 'F';
        else if (days[day] == 'F')
            found[day] = '.';
    }
    assert_string_equal(found, days);
}

TEST(a_freeze_is_reported_from_its_second_day_for_a_week)
{
    assert_freezes(BUSY_WEEK ".FFFFFF..");
    assert_freezes(BUSY_WEEK "xxxxx.Fx");
}

TEST(a_table_that_does_not_change_every_day_is_never_frozen)
{
    assert_freezes("x..x....x...");
    assert_freezes("xxxx.xxxx...");
    assert_freezes("x..............");
    assert_freezes("xxx....");
}

TEST(a_table_that_rests_at_weekends_is_judged_by_working_days_after_four_weeks)
{
    assert_freezes(OFFICE_MONTH "xxxx...FF");
    assert_freezes(OFFICE_MONTH "xxxx...x");
    assert_freezes(OFFICE_WEEK "x....");
}

TEST(one_earlier_freeze_does_not_hide_the_next)
{
    assert_freezes(BUSY_WEEK BUSY_WEEK ".FFxxxx" BUSY_WEEK ".Fxxxxx"
                                       "...");
}

TEST(a_day_with_no_digest_does_not_end_a_freeze)
{
    assert_freezes(BUSY_WEEK "?F?F");
    assert_freezes("x??????x??????.??????.");
}

TEST(digests_of_another_layout_say_nothing)
{
    assert_freezes(BUSY_WEEK ".L.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freeze_is_reported_from_its_second_day_for_a_week),
        cmocka_unit_test(a_table_that_does_not_change_every_day_is_never_frozen),
        cmocka_unit_test(a_table_that_rests_at_weekends_is_judged_by_working_days_after_four_weeks),
        cmocka_unit_test(one_earlier_freeze_does_not_hide_the_next),
        cmocka_unit_test(a_day_with_no_digest_does_not_end_a_freeze),
        cmocka_unit_test(digests_of_another_layout_say_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
