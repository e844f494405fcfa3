/* Alerts after a tick whose clock was a year ahead, and after a mistyped date. */
#include "tests/unit/alert_world.h"

#define YEAR (365 * G_TIME_SPAN_DAY)

static TableResult *unpartitioned(Severity severity, const char *day)
{
    TableResult *result = on_day(verdict("dim", severity), day);
    g_clear_pointer(&result->filter[TARGET], g_free);
    return result;
}

TEST(reminders_go_on)
{
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("opened a critical; ", "opened a critical; ");
    let_pass(YEAR);
    assert_tick_sends("reminder a critical; ", "reminder a critical; ");
    let_pass(HOURS(1) - YEAR);
    assert_tick_sends("", "");
    let_pass(HOURS(3));
    assert_tick_sends("reminder a critical; ", "reminder a critical; ");
}

TEST(so_do_those_of_what_was_opened_then)
{
    let_pass(YEAR);
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("opened a critical; ", "opened a critical; ");
    let_pass(-YEAR);
    assert_tick_sends("reminder a critical; ", "reminder a critical; ");
    assert_tick_sends("", "");
    let_pass(HOURS(4));
    assert_tick_sends("reminder a critical; ", "reminder a critical; ");
}

TEST(no_group_wait_or_rate_limit_is_left_over)
{
    world.chat.channel.group_wait = MINUTES(5);
    world.pager_type.rate_count = 1;
    world.pager_type.rate_span = HOURS(1);
    world.pager.channel.repeat = world.chat.channel.repeat = 0;
    let_pass(YEAR);
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("opened a critical; ", "opened a critical; ");
    record(verdict("b", SEVERITY_WARNING));
    let_pass(-YEAR);
    assert_tick_sends("", "opened b warning; ");
    record(verdict("c", SEVERITY_CRITICAL));
    assert_tick_sends("opened c critical; ", "opened c critical; ");
}

TEST(a_channel_that_began_to_fail_then_is_retried_and_reported)
{
    world.chat.channel.repeat = 0;
    world.pager.outcome = (SendOutcome){.status = SEND_FAILED, .retry_after = MINUTES(1)};
    let_pass(YEAR);
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("", "opened a critical; ");
    let_pass(-YEAR);
    tick_each_minute(13);
    assert_tick_sends("", "opened pager critical; ");
}

TEST(an_outage_from_then_can_end)
{
    let_pass(YEAR);
    record(failure("a", SEVERITY_WARNING, "shop"));
    record(failure("b", SEVERITY_WARNING, "crm"));
    assert_tick_sends("", "opened shop warning + opened crm warning; ");
    let_pass(-YEAR);
    record(verdict("a", SEVERITY_NONE));
    g_setenv("ODSRECON_HOST", "two", TRUE);
    assert_tick_sends("", "resolved shop warning; ");
    let_pass(HOURS(27));
    assert_tick_sends("", "resolved crm warning; ");
}

TEST(a_silence_survives_it_and_its_pruning)
{
    silence("a", HOURS(2));
    let_pass(YEAR);
    assert_true(silences_prune(world.store, clock_now() - HOURS(24), NULL));
    let_pass(-YEAR);
    record(verdict("a", SEVERITY_WARNING));
    assert_tick_sends("", "");
    let_pass(HOURS(2));
    assert_tick_sends("", "opened a warning; ");
}

TEST(a_silence_from_then_holds_nothing_back)
{
    let_pass(YEAR);
    silence("a", HOURS(2));
    record(verdict("a", SEVERITY_WARNING));
    assert_tick_sends("", "");
    let_pass(-YEAR);
    assert_tick_sends("", "opened a warning; ");
}

TEST(a_good_check_of_a_mistyped_date_closes_no_real_day)
{
    record(unpartitioned(SEVERITY_WARNING, "2026-12-24"));
    record(unpartitioned(SEVERITY_NONE, "2027-12-24"));
    assert_tick_sends("", "opened dim warning; ");
}

TEST(a_bad_check_of_a_mistyped_date_is_closed_by_a_real_one)
{
    record(unpartitioned(SEVERITY_WARNING, "2027-12-24"));
    TableResult *excused = unpartitioned(SEVERITY_NONE, "2026-12-25");
    excused->rows.in_flight = 1;
    record(excused);
    assert_tick_sends("", "opened dim warning; ");
    record(unpartitioned(SEVERITY_NONE, "2026-12-26"));
    assert_tick_sends("", "resolved dim warning; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(reminders_go_on),
        IN_WORLD(so_do_those_of_what_was_opened_then),
        IN_WORLD(no_group_wait_or_rate_limit_is_left_over),
        IN_WORLD(a_channel_that_began_to_fail_then_is_retried_and_reported),
        IN_WORLD(an_outage_from_then_can_end),
        IN_WORLD(a_silence_survives_it_and_its_pruning),
        IN_WORLD(a_silence_from_then_holds_nothing_back),
        IN_WORLD(a_good_check_of_a_mistyped_date_closes_no_real_day),
        IN_WORLD(a_bad_check_of_a_mistyped_date_is_closed_by_a_real_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
