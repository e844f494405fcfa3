#include "tests/unit/alert_world.h"

#include "service/config/channel_settings.h"

TEST(warnings_gather_across_ticks)
{
    world.chat.channel.group_wait = MINUTES(5);
    record(verdict("a", SEVERITY_WARNING));
    tick_each_minute(4);
    record(verdict("b", SEVERITY_WARNING));
    assert_tick_sends("", "");
    let_pass(MINUTES(1));
    assert_tick_sends("", "opened a warning + opened b warning; ");
}

TEST(a_first_critical_goes_at_once_and_those_behind_it_gather)
{
    world.chat.channel.group_wait = MINUTES(5);
    record(verdict("a", SEVERITY_WARNING));
    record(verdict("b", SEVERITY_CRITICAL));
    assert_tick_sends("opened b critical; ", "opened a warning + opened b critical; ");
    let_pass(MINUTES(3));
    record(verdict("c", SEVERITY_CRITICAL));
    record(verdict("d", SEVERITY_CRITICAL));
    assert_tick_sends("opened c critical; opened d critical; ", "");
    let_pass(MINUTES(2));
    assert_tick_sends("", "opened c critical + opened d critical; ");
}

TEST(a_reminder_does_not_delay_a_new_critical)
{
    world.chat.channel.group_wait = MINUTES(5);
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("opened a critical; ", "opened a critical; ");
    let_pass(HOURS(4));
    assert_tick_sends("reminder a critical; ", "reminder a critical; ");
    record(verdict("b", SEVERITY_CRITICAL));
    assert_tick_sends("opened b critical; ", "opened b critical; ");
}

TEST(a_run_waits_for_neither_a_group_nor_a_back_off)
{
    world.chat.channel.group_wait = HOURS(1);
    world.pager.outcome.status = SEND_FAILED;
    record(verdict("a", SEVERITY_CRITICAL));
    deliver(DELIVER_DUE);
    let_pass(MINUTES(5));
    deliver(DELIVER_DUE);
    world.pager.outcome.status = SEND_DONE;
    record(verdict("b", SEVERITY_WARNING));
    assert_tick_sends("", "opened a critical; ");
    deliver(DELIVER_ALL);
    assert_tick_sends("opened a critical; ", "opened b warning; ");
}

TEST(a_long_run_pages_early_and_keeps_its_group_whole)
{
    record(verdict("a", SEVERITY_CRITICAL));
    deliver(DELIVER_PAGES);
    assert_string_equal(world.pager.heard->str, "opened a critical; ");
    record(verdict("b", SEVERITY_WARNING));
    assert_tick_sends("opened a critical; ", "opened a critical + opened b warning; ");
}

TEST(a_text_is_a_message_of_its_own)
{
    world.chat.channel.group_wait = HOURS(1);
    record(verdict("a", SEVERITY_WARNING));
    assert_true(alerts_queue_text(&world.config, world.store, (char *[]){"chat", NULL}, "week", "all well", NULL));
    assert_false(channel_check_takes_text(&world.config, "pager", NULL));
    assert_tick_sends("", "opened a warning; text week none; ");
}

TEST(a_failing_channel_backs_off_is_reported_and_catches_up_in_order)
{
    world.pager.outcome.status = SEND_FAILED;
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("b", SEVERITY_CRITICAL));
    tick_each_minute(9);
    assert_tick_sends("", "opened a critical + opened b critical; ");
    record(verdict("a", SEVERITY_NONE));
    tick_each_minute(51);
    assert_tick_sends("", "resolved a critical; opened pager critical; ");
    assert_in_range(world.pager.attempts, 7, 12);
    assert_true(counts().queued == 3 && counts().failing_channels == 1 && counts().open_critical == 2);

    world.chat.channel.repeat = 0;
    let_pass(HOURS(24));
    world.pager.outcome.status = SEND_DONE;
    assert_tick_sends("opened a critical; opened b critical; resolved a critical; ", "resolved pager critical; ");
    assert_true(counts().queued == 0 && counts().failing_channels == 0 && counts().open_critical == 1);
}

TEST(a_pager_hears_of_a_failing_chat_when_nobody_else_can)
{
    world.chat.outcome.status = SEND_REFUSED;
    record(verdict("a", SEVERITY_WARNING));
    deliver(DELIVER_ALL);
    assert_tick_sends("opened chat warning; ", "");
}

TEST(a_long_retry_after_holds_even_a_run)
{
    world.pager.outcome = (SendOutcome){.status = SEND_FAILED, .retry_after = MINUTES(8)};
    record(verdict("a", SEVERITY_CRITICAL));
    tick_each_minute(5);
    deliver(DELIVER_ALL);
    assert_int_equal(world.pager.attempts, 1);
    world.pager.outcome = (SendOutcome){0};
    let_pass(MINUTES(3));
    assert_tick_sends("opened a critical; ", "opened a critical; ");
}

TEST(a_rate_limit_holds_across_ticks)
{
    world.pager_type.rate_count = 2;
    world.pager_type.rate_span = HOURS(1);
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("b", SEVERITY_CRITICAL));
    record(verdict("c", SEVERITY_CRITICAL));
    tick_each_minute(59);
    assert_string_equal(world.pager.heard->str, "opened a critical; opened b critical; ");
    tick_each_minute(3);
    assert_int_equal(counts().queued, 0);
}

TEST(one_message_that_is_always_rejected_does_not_block_the_rest)
{
    world.pager.rejects = "a";
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("b", SEVERITY_CRITICAL));
    tick_each_minute(2);
    assert_string_equal(world.pager.heard->str, "");
    tick_each_minute(5);
    assert_tick_sends("opened b critical; ",
                      "opened a critical + opened b critical; opened pager critical; resolved pager critical; ");
    g_autoptr(Rows) rejected =
        store_query(world.store, "SELECT subject FROM outbox WHERE outcome = 'rejected'", NULL, NULL);
    assert_int_equal(rejected->count, 1);
    assert_string_equal(rows_text(rejected, 0, 0), "a");
}

TEST(a_channel_that_rejects_everything_loses_nothing)
{
    world.pager.outcome.status = SEND_REJECTED;
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("b", SEVERITY_CRITICAL));
    tick_each_minute(60);
    world.pager.outcome.status = SEND_DONE;
    deliver(DELIVER_ALL);
    assert_string_equal(world.pager.heard->str, "opened a critical; opened b critical; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(warnings_gather_across_ticks),
        IN_WORLD(a_first_critical_goes_at_once_and_those_behind_it_gather),
        IN_WORLD(a_reminder_does_not_delay_a_new_critical),
        IN_WORLD(a_run_waits_for_neither_a_group_nor_a_back_off),
        IN_WORLD(a_long_run_pages_early_and_keeps_its_group_whole),
        IN_WORLD(a_text_is_a_message_of_its_own),
        IN_WORLD(a_failing_channel_backs_off_is_reported_and_catches_up_in_order),
        IN_WORLD(a_pager_hears_of_a_failing_chat_when_nobody_else_can),
        IN_WORLD(a_long_retry_after_holds_even_a_run),
        IN_WORLD(a_rate_limit_holds_across_ticks),
        IN_WORLD(one_message_that_is_always_rejected_does_not_block_the_rest),
        IN_WORLD(a_channel_that_rejects_everything_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
