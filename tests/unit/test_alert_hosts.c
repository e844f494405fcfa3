/* Two hosts on one history. */
#include "tests/unit/alert_world.h"

/* Goes on as that host, with only that channel; with NULL, with both. */
static void on_host(const char *host, Listener *only)
{
    g_setenv("ODSRECON_HOST", host, TRUE);
    g_ptr_array_set_size(world.config.channels, 0);
    if (only != &world.chat)
        g_ptr_array_add(world.config.channels, &world.pager.channel);
    if (only != &world.pager)
        g_ptr_array_add(world.config.channels, &world.chat.channel);
}

static void read_signals(const char *host, bool works)
{
    g_setenv("ODSRECON_HOST", host, TRUE);
    g_autoptr(GError) refused = works ? NULL : g_error_new_literal(RECON_ERROR, ERROR_UNREACHABLE, "refused");
    assert_true(alerts_record_signals(&world.config, world.store, refused, NULL));
}

TEST(only_the_host_that_could_not_read_the_signals_ends_that)
{
    read_signals("one", false);
    assert_tick_sends("", "opened signals warning; ");
    for (int hour = 0; hour < 50; hour++) {
        read_signals("two", true);
        assert_tick_sends("", "");
        read_signals("one", false);
        let_pass(HOURS(1));
    }
    read_signals("two", false);
    read_signals("one", true);
    assert_tick_sends("", "");
    read_signals("two", true);
    assert_tick_sends("", "resolved signals warning; ");
}

TEST(so_with_a_database_and_a_listing)
{
    record(failure("a", SEVERITY_WARNING, "shop"));
    record(on_day(failure("dim_*", SEVERITY_WARNING, NULL), NULL));
    assert_tick_sends("", "opened shop warning + opened dim_* warning; ");
    for (int own = 0; own < 2; own++) {
        on_host(own ? "one" : "two", NULL);
        record(verdict("a", SEVERITY_NONE));
        assert_true(alerts_record_listing(&world.config, world.store, "dim_*", NULL));
        assert_tick_sends("", own ? "resolved shop warning + resolved dim_* warning; " : "");
    }
}

TEST(the_outage_of_a_host_that_is_gone_expires)
{
    record(failure("a", SEVERITY_WARNING, "shop"));
    assert_tick_sends("", "opened shop warning; ");
    let_pass(HOURS(100));
    assert_tick_sends("", "");
    record(failure("a", SEVERITY_WARNING, "shop"));
    on_host("two", NULL);
    let_pass(HOURS(25));
    assert_tick_sends("", "");
    let_pass(HOURS(2));
    assert_tick_sends("", "resolved shop warning; ");
}

TEST(an_outage_that_lists_no_host_is_closed_by_any)
{
    record(failure("a", SEVERITY_WARNING, "shop"));
    assert_true(store_run(world.store, "DELETE FROM outage_hosts", NULL, NULL));
    on_host("two", NULL);
    let_pass(HOURS(100));
    assert_tick_sends("", "opened shop warning; ");
    record(verdict("a", SEVERITY_NONE));
    assert_tick_sends("", "resolved shop warning; ");
}

/* Each host ticks, and its own channel hears just this. */
#define assert_hosts_send(to_pager, to_chat)                                                                           \
    do {                                                                                                               \
        on_host("two", &world.chat);                                                                                   \
        assert_tick_sends("", to_chat);                                                                                \
        on_host("one", &world.pager);                                                                                  \
        assert_tick_sends(to_pager, "");                                                                               \
    } while (0)

TEST(each_host_keeps_up_its_own_channels)
{
    on_host("one", &world.pager);
    record(verdict("a", SEVERITY_CRITICAL));
    assert_hosts_send("opened a critical; ", "opened a critical; ");
    let_pass(HOURS(4));
    assert_hosts_send("reminder a critical; ", "reminder a critical; ");
    on_host("two", &world.chat);
    record(verdict("a", SEVERITY_WARNING));
    assert_hosts_send("resolved a critical; ", "updated a warning; ");
    record(verdict("a", SEVERITY_NONE));
    assert_hosts_send("", "resolved a warning; ");
}

TEST(each_host_announces_what_a_silence_held_back)
{
    silence("a", HOURS(1));
    record(verdict("a", SEVERITY_CRITICAL));
    assert_hosts_send("", "");
    let_pass(HOURS(1));
    assert_hosts_send("opened a critical; ", "opened a critical; ");
}

TEST(a_pager_is_spared_a_warning_that_another_hosts_channel_heard)
{
    on_host("two", &world.chat);
    read_signals("two", false);
    assert_hosts_send("", "opened signals warning; ");
}

TEST(one_hosts_back_off_does_not_hold_the_other_up)
{
    world.pager.outcome.status = SEND_FAILED;
    on_host("one", &world.pager);
    record(verdict("a", SEVERITY_CRITICAL));
    tick_each_minute(5);
    world.pager.outcome.status = SEND_DONE;
    assert_tick_sends("", "");
    on_host("two", &world.pager);
    assert_tick_sends("opened a critical; ", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(only_the_host_that_could_not_read_the_signals_ends_that),
        IN_WORLD(so_with_a_database_and_a_listing),
        IN_WORLD(the_outage_of_a_host_that_is_gone_expires),
        IN_WORLD(an_outage_that_lists_no_host_is_closed_by_any),
        IN_WORLD(each_host_keeps_up_its_own_channels),
        IN_WORLD(each_host_announces_what_a_silence_held_back),
        IN_WORLD(a_pager_is_spared_a_warning_that_another_hosts_channel_heard),
        IN_WORLD(one_hosts_back_off_does_not_hold_the_other_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
