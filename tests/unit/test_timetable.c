#include "common/units.h"
#include "service/schedule/timetable.h"
#include "tests/unit/unit.h"

static Partition partition_of(const char *label)
{
    Partition partition = {0};
    assert_true(partition_parse(label, &partition, NULL));
    return partition;
}

static void assert_deadline(const char *zone_name, const char *label, DueTime deadline, const char *expected)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zone_name);
    TableConfig table = {.spec.timezone = zone, .signal = true, .deadline = deadline};
    g_autofree char *text = instant_text(timetable_deadline(&table, partition_of(label)));
    assert_memory_equal(text, expected, strlen(expected));
}

TEST(a_time_of_day_is_the_first_once_the_partition_has_ended)
{
    DueTime four = {DUE_CLOCK, 4 * G_TIME_SPAN_HOUR};
    assert_deadline("Asia/Shanghai", "2026-12-24", four, "2026-12-24T20:00:00");
    assert_deadline("UTC", "2026-12-24T03", four, "2026-12-24T04:00:00");
    assert_deadline("UTC", "2026-12-24T04", four, "2026-12-25T04:00:00");
    assert_deadline("UTC", "2026-12-24", (DueTime){DUE_CLOCK, 0}, "2026-12-25T00:00:00");
}

TEST(deadlines_follow_the_clocks_when_they_change)
{
    assert_deadline("America/New_York", "2026-03-07", (DueTime){DUE_CLOCK, 4 * G_TIME_SPAN_HOUR}, "2026-03-08T08:00");
    assert_deadline("America/New_York", "2026-03-07", (DueTime){DUE_CLOCK, 150 * G_TIME_SPAN_MINUTE},
                    "2026-03-08T07:30");
    assert_deadline("America/New_York", "2026-11-01T01", (DueTime){DUE_AFTER_END, 20 * G_TIME_SPAN_MINUTE},
                    "2026-11-01T07:20");
}

TEST(a_weekly_table_has_one_day_in_seven)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    TableConfig table = {.spec.timezone = zone, .every = EVERY_WEEK, .weekday = G_DATE_THURSDAY};
    for (int64_t step = -14; step <= 14; step++)
        assert_int_equal(timetable_includes(&table, partition_add(partition_of("2026-12-24"), step)), step % 7 == 0);
}

TEST(durations_and_sizes)
{
    GTimeSpan span = 0;
    assert_true(duration_parse("1H 30m", &span, NULL) && span == 90 * G_TIME_SPAN_MINUTE);
    assert_true(duration_parse("1.5 days", &span, NULL) && span == 36 * G_TIME_SPAN_HOUR);
    assert_true(duration_parse("0", &span, NULL) && span == 0);
    static const char *const wrong[] = {"", "30", "h", "-1h", "1h30", "1.2.3s", "1 month", "9999999d", "1e3s"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(duration_parse(wrong[i], &span, NULL));

    uint64_t bytes = 0;
    assert_true(size_parse("5GB", &bytes, NULL) && bytes == UINT64_C(5) << 30);
    assert_true(size_parse("65536", &bytes, NULL) && bytes == 65536);
    assert_false(size_parse("1 GB of it", &bytes, NULL));
}

TEST(spellings_of_one_instant)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("Asia/Shanghai");
    static const char *const spellings[] = {
        "2026-12-25T00:30:00Z", "2026-12-25 08:30:00", "2026-12-25T08:30", "2026-12-24T19:30:00-05:00",
        "20261225T083000",      "1798158600",          "1798158600000"};
    int64_t micros = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_true(instant_parse(spellings[i], zone, &micros, NULL));
        assert_int_equal(micros, INT64_C(1798158600000000));
    }
    static const char *const wrong[] = {"", "2026122413", "0", "infinity", "2026-13-01 00:00:00", "08:30"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(instant_parse(wrong[i], zone, &micros, NULL));
}

TEST(the_range_of_instants_is_in_utc)
{
    g_autoptr(GTimeZone) west = g_time_zone_new_identifier("America/New_York");
    g_autoptr(GTimeZone) east = g_time_zone_new_identifier("Asia/Shanghai");
    int64_t micros = 0;
    assert_false(instant_parse("009998-12-31T23:59:59.9299220221", west, &micros, NULL));
    assert_true(instant_parse("9998-12-31T23:59:59", east, &micros, NULL));
    assert_false(instant_parse("1970-01-02T00:00:00", east, &micros, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_of_day_is_the_first_once_the_partition_has_ended),
        cmocka_unit_test(deadlines_follow_the_clocks_when_they_change),
        cmocka_unit_test(a_weekly_table_has_one_day_in_seven),
        cmocka_unit_test(durations_and_sizes),
        cmocka_unit_test(spellings_of_one_instant),
        cmocka_unit_test(the_range_of_instants_is_in_utc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
