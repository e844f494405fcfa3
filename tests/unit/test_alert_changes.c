/* What each channel hears when an incident gets milder, changes its problem, or is routed elsewhere. */
#include "tests/unit/alert_world.h"

TEST(a_late_sync_that_is_graded_warning_is_stood_down)
{
    record_sync_problem("orders", SYNC_PROBLEM_LATE);
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    record(verdict("orders", SEVERITY_WARNING));
    assert_tick_sends("resolved orders critical; ", "updated orders warning; ");
    let_pass(HOURS(24));
    record(verdict("orders", SEVERITY_WARNING));
    assert_tick_sends("", "");
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("", "resolved orders warning; ");
}

TEST(what_was_stood_down_pages_again_if_it_gets_worse)
{
    world.pager_type.needs_renewal = true;
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    record(verdict("orders", SEVERITY_WARNING));
    assert_tick_sends("resolved orders critical; ", "updated orders warning; ");
    let_pass(HOURS(5));
    assert_tick_sends("", "");
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("opened orders critical; ", "worsened orders critical; ");
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("resolved orders critical; ", "resolved orders critical; ");
}

TEST(another_problem_of_the_same_severity_is_an_update)
{
    record_sync_problem("orders", SYNC_PROBLEM_LATE);
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    record_sync_problem("orders", SYNC_PROBLEM_FAILED);
    assert_tick_sends("updated orders critical; ", "updated orders critical; ");
    record(failure("orders", SEVERITY_CRITICAL, NULL));
    assert_tick_sends("updated orders critical; ", "updated orders critical; ");
    record(failure("orders", SEVERITY_CRITICAL, NULL));
    assert_tick_sends("", "");
}

TEST(a_silence_holds_back_an_update_but_not_a_stand_down)
{
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    silence("orders", HOURS(1));
    assert_tick_sends("", "");
    record(verdict("orders", SEVERITY_WARNING));
    assert_tick_sends("resolved orders critical; ", "");
    let_pass(HOURS(1));
    assert_tick_sends("", "updated orders warning; ");
}

TEST(a_change_of_routing_takes_effect_at_the_next_tick)
{
    char *others[] = {"dim_*", NULL};
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("b", SEVERITY_WARNING));
    assert_tick_sends("opened a critical; ", "opened a critical + opened b warning; ");
    world.pager.channel.tables = others;
    world.chat.channel.severity = SEVERITY_CRITICAL;
    assert_tick_sends("resolved a critical; ", "resolved b warning; ");
    world.pager.channel.tables = NULL;
    world.chat.channel.severity = SEVERITY_WARNING;
    assert_tick_sends("opened a critical; ", "opened b warning; ");
}

TEST(an_outage_of_the_signals_outlasts_the_tables_that_it_holds_up)
{
    char *others[] = {"dim_*", NULL};
    world.chat.channel.tables = others;
    g_autoptr(GError) refused = g_error_new_literal(RECON_ERROR, ERROR_UNREACHABLE, "refused");
    assert_true(alerts_record_signals(&world.config, world.store, refused, NULL));
    record(failure("orders", SEVERITY_CRITICAL, SIGNALS_SUBJECT));
    assert_tick_sends("opened signals critical; ", "opened signals warning; ");
    assert_true(alerts_record_signals(&world.config, world.store, NULL, NULL));
    assert_tick_sends("resolved signals critical; ", "resolved signals warning; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(a_late_sync_that_is_graded_warning_is_stood_down),
        IN_WORLD(what_was_stood_down_pages_again_if_it_gets_worse),
        IN_WORLD(another_problem_of_the_same_severity_is_an_update),
        IN_WORLD(a_silence_holds_back_an_update_but_not_a_stand_down),
        IN_WORLD(a_change_of_routing_takes_effect_at_the_next_tick),
        IN_WORLD(an_outage_of_the_signals_outlasts_the_tables_that_it_holds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
