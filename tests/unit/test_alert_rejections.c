/* Messages that a channel rejects, and dropping them. */
#include "tests/unit/alert_world.h"

static void record_many(const char *prefix, int count, Severity severity)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *table = g_strdup_printf("%s%d", prefix, i);
        record(verdict(table, severity));
    }
}

static int64_t count_outcomes(const char *outcome)
{
    g_autoptr(Rows) rows =
        store_query(world.store, "SELECT count(*) FROM outbox WHERE outcome = ?", ARGS(arg_text(outcome)), NULL);
    return rows_int(rows, 0, 0);
}

static void keep_only(Listener *listener)
{
    g_ptr_array_remove(world.config.channels, listener == &world.pager ? &world.chat.channel : &world.pager.channel);
}

static void drop_all(const char *channel)
{
    const DropRequest request = {.channel = channel, .person = "ann", .reason = "stuck"};
    g_autoptr(GPtrArray) dropped = alerts_drop(&world.config, world.store, &request, NULL);
    assert_true(dropped && dropped->len > 0);
}

TEST(no_number_of_rejected_messages_holds_up_a_new_one)
{
    keep_only(&world.pager);
    world.pager.rejects = "bad*";
    record_many("bad", 100, SEVERITY_CRITICAL);
    tick_each_minute(30);
    assert_in_range(world.pager.attempts, 100, 200);
    assert_int_equal(count_outcomes("rejected"), 0);
    record(verdict("good", SEVERITY_CRITICAL));
    assert_tick_sends("opened good critical; ", "");
    assert_int_equal(count_outcomes("rejected"), 100);
    assert_true(counts().queued == 0 && counts().failing_channels == 0);
}

TEST(a_run_steps_over_them_at_once)
{
    world.chat.channel.tables = (char *[]){"none", NULL};
    world.pager.rejects = "bad*";
    record_many("bad", 20, SEVERITY_CRITICAL);
    record(verdict("good", SEVERITY_CRITICAL));
    deliver(DELIVER_ALL);
    assert_string_equal(world.pager.heard->str, "opened good critical; ");
    assert_string_equal(world.chat.heard->str, "");
}

TEST(one_bad_alert_does_not_take_its_group_with_it)
{
    keep_only(&world.chat);
    world.chat.rejects = "t13";
    record_many("t", 40, SEVERITY_WARNING);
    tick_each_minute(5);
    assert_int_equal(count_outcomes("sent"), 39);
    assert_int_equal(count_outcomes("rejected"), 1);
}

TEST(a_wrong_token_loses_nothing_and_keeps_the_order)
{
    keep_only(&world.pager);
    world.pager.outcome.status = SEND_REJECTED;
    record_many("t", 30, SEVERITY_CRITICAL);
    tick_each_minute(30);
    record_many("t", 30, SEVERITY_NONE);
    world.pager.outcome.status = SEND_DONE;
    deliver(DELIVER_DUE);
    assert_int_equal(count_outcomes("sent"), 60);
    assert_non_null(strstr(world.pager.heard->str, "opened t29 critical; resolved t0 critical; "));
}

TEST(what_a_wrong_token_left_behind_bad_messages_gets_its_turn)
{
    keep_only(&world.pager);
    world.pager.rejects = "bad*";
    world.pager.outcome.status = SEND_REJECTED;
    record_many("bad", 20, SEVERITY_CRITICAL);
    record(verdict("good", SEVERITY_CRITICAL));
    tick_each_minute(5);
    world.pager.outcome.status = SEND_DONE;
    tick_each_minute(60);
    assert_string_equal(world.pager.heard->str, "opened good critical; ");
}

static int quota;

static SendOutcome take_until_quota_ends(const Channel *channel, const Message *message, GError **error)
{
    world.pager.outcome.status = quota-- > 0 ? SEND_DONE : SEND_REJECTED;
    return listen_to(channel, message, error);
}

TEST(a_channel_that_works_only_now_and_then_loses_nothing)
{
    keep_only(&world.pager);
    world.pager_type.send = take_until_quota_ends;
    record_many("t", 12, SEVERITY_CRITICAL);
    for (int round = 0; round < 4; round++) {
        quota = 0;
        tick_each_minute(15);
        quota = 3;
        deliver(DELIVER_ALL);
    }
    assert_int_equal(count_outcomes("sent"), 12);
}

static SendOutcome reject_first_attempt(const Channel *channel, const Message *message, GError **error)
{
    world.pager.outcome.status = world.pager.attempts == 0 ? SEND_REJECTED : SEND_DONE;
    return listen_to(channel, message, error);
}

TEST(an_alert_never_arrives_after_its_recovery)
{
    keep_only(&world.pager);
    world.pager_type.send = reject_first_attempt;
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("a", SEVERITY_NONE));
    deliver(DELIVER_ALL);
    assert_tick_sends("resolved a critical; ", "");
}

TEST(a_dropped_alert_is_not_queued_again_and_has_no_recovery)
{
    keep_only(&world.chat);
    record(verdict("a", SEVERITY_WARNING));
    drop_all("chat");
    record(verdict("a", SEVERITY_WARNING));
    assert_tick_sends("", "");
    record(verdict("a", SEVERITY_NONE));
    assert_tick_sends("", "");
}

TEST(a_dropped_alert_that_may_have_arrived_has_its_recovery)
{
    world.chat.channel.tables = (char *[]){"none", NULL};
    world.pager.outcome.status = SEND_FAILED;
    record(verdict("a", SEVERITY_CRITICAL));
    tick_each_minute(20);
    drop_all("pager");
    assert_tick_sends("", "opened pager critical; resolved pager critical; ");
    assert_int_equal(counts().failing_channels, 0);
    world.pager.outcome.status = SEND_DONE;
    record(verdict("a", SEVERITY_NONE));
    assert_tick_sends("resolved a critical; ", "");
}

TEST(the_end_follows_a_stand_down_that_was_dropped)
{
    keep_only(&world.pager);
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("opened a critical; ", "");
    world.pager.outcome.status = SEND_REFUSED;
    record(verdict("a", SEVERITY_WARNING));
    deliver(DELIVER_DUE);
    drop_all("pager");
    world.pager.outcome.status = SEND_DONE;
    record(verdict("a", SEVERITY_NONE));
    assert_tick_sends("resolved a critical; ", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(no_number_of_rejected_messages_holds_up_a_new_one),
        IN_WORLD(a_run_steps_over_them_at_once),
        IN_WORLD(one_bad_alert_does_not_take_its_group_with_it),
        IN_WORLD(a_wrong_token_loses_nothing_and_keeps_the_order),
        IN_WORLD(what_a_wrong_token_left_behind_bad_messages_gets_its_turn),
        IN_WORLD(a_channel_that_works_only_now_and_then_loses_nothing),
        IN_WORLD(an_alert_never_arrives_after_its_recovery),
        IN_WORLD(a_dropped_alert_is_not_queued_again_and_has_no_recovery),
        IN_WORLD(a_dropped_alert_that_may_have_arrived_has_its_recovery),
        IN_WORLD(the_end_follows_a_stand_down_that_was_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
