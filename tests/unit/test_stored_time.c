#include "checks/db/sqlite/stored_time.h"
#include "tests/unit/unit.h"

#include <math.h>

static Value real(double number)
{
    return (Value){.kind = VALUE_FLOAT64, .real = number};
}

static Value text(const char *characters)
{
    return value_text(characters, strlen(characters));
}

/* `expected` has an offset if the value is an instant, and is NULL if it is no time. */
static void assert_reads(Value value, bool among_dates, const char *expected)
{
    static const ValueKind kinds[] = {[MOMENT_INVALID] = VALUE_NULL,
                                      [MOMENT_DATE] = VALUE_DATE,
                                      [MOMENT_ZONELESS] = VALUE_TIMESTAMP,
                                      [MOMENT_ZONED] = VALUE_INSTANT};
    Moment moment = {0};
    const MomentShape shape = stored_time_read(&value, among_dates, &moment);
    g_autofree char *read = value_to_text(&(Value){.kind = kinds[shape], .moment = moment});
    assert_string_equal(read, expected != NULL ? expected : "");
}

TEST(a_number_is_in_the_unit_that_its_size_suggests)
{
    assert_reads(value_integer(1798113609), false, "2026-12-24 12:00:09+00:00");
    assert_reads(value_integer(1798113609123), false, "2026-12-24 12:00:09.123+00:00");
    assert_reads(value_integer(1798113609123456), false, "2026-12-24 12:00:09.123456+00:00");
    assert_reads(value_integer(1798113609123456789), false, "2026-12-24 12:00:09.123456789+00:00");
    assert_reads(real(1798113609.123456), false, "2026-12-24 12:00:09.123456+00:00");
    assert_reads(real(1798113609123.5), false, "2026-12-24 12:00:09.1235+00:00");
    assert_reads(real(1798113609.9999998), false, "2026-12-24 12:00:10+00:00");
    assert_reads(real(1798113609e9), false, "2026-12-24 12:00:09+00:00");
    assert_reads(real(-0.25), false, "1969-12-31 23:59:59.75+00:00");
    assert_reads(value_integer(-315619200001), false, "1959-12-31 23:59:59.999+00:00");
    assert_reads(value_integer(-62135596800), false, "0001-01-01 00:00:00+00:00");
    assert_reads(value_integer(INT64_MIN), false, "1677-09-21 00:12:43.145224192+00:00");
    assert_reads(real(2461398.5), false, "2026-12-24 00:00:00+00:00");
    assert_reads(real(2461399.00010417), false, "2026-12-24 12:00:09+00:00");
    assert_reads(value_integer(2461399), false, "2026-12-24 12:00:00+00:00");
}

TEST(the_ambiguous_ranges_are_read_as_the_manual_says)
{
    assert_reads(value_integer(0), false, "1970-01-01 00:00:00+00:00");
    assert_reads(value_integer(2026), false, "1970-01-01 00:33:46+00:00");
    assert_reads(value_integer(1721425), false, "1970-01-20 22:10:25+00:00");
    assert_reads(real(1721425.5), false, "0001-01-01 00:00:00+00:00");
    assert_reads(value_integer(5373484), false, "9999-12-31 12:00:00+00:00");
    assert_reads(value_integer(5373485), false, "1970-03-04 04:38:05+00:00");
    assert_reads(value_integer(20261224), false, "2026-12-24");
    assert_reads(value_integer(20261232), false, "1970-08-23 12:07:12+00:00");
    assert_reads(value_integer(99999999999), false, "5138-11-16 09:46:39+00:00");
    assert_reads(value_integer(100000000000), false, "1973-03-03 09:46:40+00:00");
    assert_reads(value_integer(253402300799), false, "9999-12-31 23:59:59+00:00");
    assert_reads(value_integer(253402300799999), false, "9999-12-31 23:59:59.999+00:00");
}

TEST(among_dates_a_midnight_in_utc_is_that_date)
{
    assert_reads(value_integer(1798070400), true, "2026-12-24");
    assert_reads(real(2461398.5), true, "2026-12-24");
    assert_reads(value_integer(2461399), true, "2026-12-24");
    assert_reads(value_integer(1798070400001), true, "2026-12-24 00:00:00.001+00:00");
}

TEST(text_is_a_time_or_the_digits_of_one)
{
    assert_reads(text("2026-12-25T01:00+08:00"), false, "2026-12-24 17:00:00+00:00");
    assert_reads(text("2026-12-24 10:00:00.123456789012345Z"), false, "2026-12-24 10:00:00.123456789012+00:00");
    assert_reads(text("1798113609"), false, "2026-12-24 12:00:09+00:00");
    assert_reads(text("1.798113609e+15"), false, "2026-12-24 12:00:09+00:00");
    assert_reads(text("00010101"), false, "0001-01-01");
    const char *const others[] = {"",     "-",  "soon", "12/24/2026", "2026-02-30", "1798113609 ", "01798113609",
                                  "1e30", "1-2"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_reads(text(others[i]), false, NULL);
    assert_reads(real(INFINITY), false, NULL);
    assert_reads(real(NAN), false, NULL);
}

TEST(a_time_that_is_written_in_a_form_reads_back_in_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (int i = 0; i < 2000; i++) {
        const Moment time = {.seconds = g_rand_int_range(random, 300000000, INT32_MAX) * (i % 2 == 0 ? 1 : -1),
                             .picos = g_rand_int_range(random, 0, 1000) * INT64_C(1000000000)};
        const Value wall = value_moment(VALUE_TIMESTAMP, time);
        for (StoredTimeForm form = STORED_TEXT; form < STORED_TIME_FORMS; form++) {
            if (form == STORED_DAY_NUMBER)
                continue;
            const Value written = stored_time_write(form, time, &wall, buffer);
            Moment read;
            assert_int_not_equal(stored_time_read(&written, false, &read), MOMENT_INVALID);
            assert_int_equal(moment_compare(read, time), 0);
            assert_int_equal(stored_time_form(&written), form);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_is_in_the_unit_that_its_size_suggests),
        cmocka_unit_test(the_ambiguous_ranges_are_read_as_the_manual_says),
        cmocka_unit_test(among_dates_a_midnight_in_utc_is_that_date),
        cmocka_unit_test(text_is_a_time_or_the_digits_of_one),
        cmocka_unit_test(a_time_that_is_written_in_a_form_reads_back_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
