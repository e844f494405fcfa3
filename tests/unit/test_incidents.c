#include "tests/unit/alert_world.h"

#include "service/history/outbox.h"

static TableResult *seen_by(TableResult *result, Level level, const char *method, double sampled)
{
    g_free(result->method);
    result->method = g_strdup(method);
    result->level = level;
    result->sampled = sampled;
    return result;
}

static void acknowledge(const char *table)
{
    assert_true(alerts_record_acceptance(world.store, table, "2026-12-24", "ann", NULL));
}

TEST(told_once_then_if_worse_then_of_the_recovery)
{
    record(verdict("orders", SEVERITY_MINOR));
    assert_tick_sends("", "");
    record(verdict("orders", SEVERITY_WARNING));
    record(verdict("orders", SEVERITY_WARNING));
    assert_tick_sends("", "opened orders warning; ");
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("opened orders critical; ", "worsened orders critical; ");
    record(verdict("orders", SEVERITY_WARNING));
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("", "");
    record(verdict("orders", SEVERITY_MINOR));
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("resolved orders critical; ", "resolved orders critical; ");
    record(verdict("orders", SEVERITY_WARNING));
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("", "opened orders warning; resolved orders warning; ");
}

TEST(only_a_check_that_could_see_it_closes_it)
{
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    record(seen_by(verdict("orders", SEVERITY_WARNING), LEVEL_L1, "count", 1));
    record(failure("orders", SEVERITY_CRITICAL, NULL));
    record(seen_by(verdict("orders", SEVERITY_NONE), LEVEL_L2, "stream", 1));
    record(seen_by(verdict("orders", SEVERITY_NONE), LEVEL_L3, "stream", 0.5));
    record(seen_by(verdict("orders", SEVERITY_NONE), LEVEL_L3, "signal", 1));
    record(seen_by(verdict("orders", SEVERITY_NONE), LEVEL_L3, "schema", 1));
    record(on_day(verdict("orders", SEVERITY_NONE), "2026-12-25"));
    assert_tick_sends("", "");
    bool whole = false;
    assert_true(alerts_need_whole_check(world.store, "orders", "2026-12-24", &whole, NULL) && whole);
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("resolved orders critical; ", "resolved orders critical; ");
}

TEST(what_any_comparison_of_rows_found_needs_its_level)
{
    const char *const methods[] = {"stream", "pushdown", "mixed"};
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        record(seen_by(verdict(methods[i], SEVERITY_WARNING), LEVEL_L3, methods[i], 1));
        record(seen_by(verdict(methods[i], SEVERITY_NONE), LEVEL_L2, methods[i], 1));
    }
    assert_int_equal(counts().open_warning, G_N_ELEMENTS(methods));
}

TEST(a_sample_closes_an_error_and_a_signal_what_a_signal_found)
{
    record(failure("a", SEVERITY_WARNING, NULL));
    record(seen_by(verdict("b", SEVERITY_WARNING), LEVEL_L3, "signal", 1));
    assert_tick_sends("", "opened a warning + opened b warning; ");
    record(seen_by(verdict("a", SEVERITY_NONE), LEVEL_L3, "stream", 0.1));
    record(seen_by(verdict("b", SEVERITY_NONE), LEVEL_L3, "signal", 1));
    assert_tick_sends("", "resolved a warning + resolved b warning; ");
}

TEST(a_whole_table_that_matches_settles_earlier_days_only)
{
    record(verdict("dim", SEVERITY_WARNING));
    record(on_day(verdict("dim", SEVERITY_WARNING), "2026-12-26"));
    assert_tick_sends("", "opened dim warning + reminder dim warning; ");
    TableResult *whole = on_day(verdict("dim", SEVERITY_NONE), "2026-12-25");
    g_clear_pointer(&whole->filter[TARGET], g_free);
    record(whole);
    assert_tick_sends("", "resolved dim warning; ");
}

TEST(wrong_data_is_news_after_a_late_sync)
{
    for (int i = 0; i < 2; i++)
        record_sync_problem("orders", SYNC_PROBLEM_LATE);
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    acknowledge("orders");
    record(verdict("orders", SEVERITY_CRITICAL));
    assert_tick_sends("worsened orders critical; ", "worsened orders critical; ");
    let_pass(HOURS(4));
    assert_tick_sends("reminder orders critical; ", "reminder orders critical; ");
}

TEST(only_the_critical_and_unacknowledged_is_repeated)
{
    world.chat.channel.repeat = HOURS(6);
    record(verdict("a", SEVERITY_CRITICAL));
    record(verdict("b", SEVERITY_WARNING));
    assert_tick_sends("opened a critical; ", "opened a critical + opened b warning; ");
    let_pass(HOURS(3));
    assert_tick_sends("", "");
    let_pass(HOURS(1));
    assert_tick_sends("reminder a critical; ", "");
    let_pass(HOURS(2));
    assert_tick_sends("", "reminder a critical; ");
    acknowledge("a");
    let_pass(HOURS(24));
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("", "");
    g_autoptr(Rows) watched =
        store_query(world.store, "SELECT 1 FROM incident_reviews WHERE review_at IS NOT NULL", NULL, NULL);
    assert_int_equal(watched->count, 0);
}

TEST(a_channel_that_needs_renewal_is_always_reminded)
{
    world.pager_type.needs_renewal = true;
    record(verdict("a", SEVERITY_CRITICAL));
    assert_tick_sends("opened a critical; ", "opened a critical; ");
    acknowledge("a");
    let_pass(HOURS(4));
    assert_tick_sends("reminder a critical; ", "");
}

TEST(what_outlasts_a_silence_is_announced)
{
    silence("ORD*", HOURS(2));
    record(verdict("orders", SEVERITY_CRITICAL));
    record(verdict("order_lines", SEVERITY_CRITICAL));
    record(verdict("order_notes", SEVERITY_WARNING));
    record(verdict("shops", SEVERITY_WARNING));
    record(verdict("order_lines", SEVERITY_NONE));
    let_pass(HOURS(1));
    assert_tick_sends("", "opened shops warning; ");
    silence("order_notes", HOURS(5));
    let_pass(HOURS(1));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    silence("orders", HOURS(9));
    let_pass(HOURS(4));
    assert_tick_sends("", "opened order_notes warning; ");
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("resolved orders critical; ", "resolved orders critical; ");
}

TEST(a_database_that_is_down_is_one_incident)
{
    record(failure("a", SEVERITY_WARNING, "shop"));
    assert_tick_sends("", "opened shop warning; ");
    record(failure("b", SEVERITY_WARNING, "shop"));
    record(failure("c", SEVERITY_CRITICAL, "shop"));
    record(failure("d", SEVERITY_CRITICAL, "shop"));
    assert_tick_sends("opened shop critical; ", "worsened shop critical; ");
    TableResult *begun_earlier = verdict("a", SEVERITY_NONE);
    begun_earlier->elapsed = MINUTES(5);
    record(begun_earlier);
    record(verdict("elsewhere", SEVERITY_NONE));
    assert_tick_sends("", "");
    record(verdict("b", SEVERITY_WARNING));
    assert_tick_sends("resolved shop critical; ", "resolved shop critical + opened b warning; ");
}

TEST(a_listing_closes_what_its_failure_opened)
{
    record(on_day(failure("dim_*", SEVERITY_WARNING, "shop"), NULL));
    record(failure("dim_*", SEVERITY_WARNING, NULL));
    assert_true(alerts_record_listing(&world.config, world.store, "fact_*", NULL));
    assert_tick_sends("", "opened shop warning + opened dim_* warning; ");
    assert_true(alerts_record_listing(&world.config, world.store, "dim_*", NULL));
    assert_tick_sends("", "resolved dim_* warning + resolved shop warning; ");
}

TEST(signals_that_cannot_be_read_are_an_incident)
{
    g_autoptr(GError) refused = g_error_new_literal(RECON_ERROR, ERROR_UNREACHABLE, "refused");
    for (int tick = 0; tick < 2; tick++)
        assert_true(alerts_record_signals(&world.config, world.store, refused, NULL));
    assert_tick_sends("", "opened signals warning; ");
    record(failure("orders", SEVERITY_CRITICAL, SIGNALS_SUBJECT));
    assert_tick_sends("opened signals critical; ", "worsened signals critical; ");
    assert_true(alerts_record_signals(&world.config, world.store, NULL, NULL));
    assert_tick_sends("resolved signals critical; ", "resolved signals critical; ");
}

TEST(a_quiet_run_only_closes)
{
    record(verdict("a", SEVERITY_WARNING));
    g_autoptr(TableResult) fixed = verdict("a", SEVERITY_NONE);
    g_autoptr(TableResult) broken = verdict("b", SEVERITY_CRITICAL);
    assert_true(alerts_record_result(&world.config, world.store, fixed, true, NULL));
    assert_true(alerts_record_result(&world.config, world.store, broken, true, NULL));
    let_pass(HOURS(24));
    assert_tick_sends("", "opened a warning; resolved a warning; ");
}

TEST(pruning_keeps_who_was_told_of_what_is_open)
{
    record(verdict("open", SEVERITY_WARNING));
    record(verdict("closed", SEVERITY_WARNING));
    record(verdict("closed", SEVERITY_NONE));
    assert_tick_sends("", "opened open warning + opened closed warning; resolved closed warning; ");
    let_pass(HOURS(1));
    assert_true(outbox_prune(world.store, clock_now(), NULL));
    assert_true(incidents_prune(world.store, clock_now(), NULL));
    g_autoptr(Rows) left =
        store_query(world.store, "SELECT subject FROM outbox UNION SELECT subject FROM incidents", NULL, NULL);
    assert_int_equal(left->count, 1);
    record(verdict("open", SEVERITY_NONE));
    assert_tick_sends("", "resolved open warning; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(told_once_then_if_worse_then_of_the_recovery),
        IN_WORLD(only_a_check_that_could_see_it_closes_it),
        IN_WORLD(what_any_comparison_of_rows_found_needs_its_level),
        IN_WORLD(a_sample_closes_an_error_and_a_signal_what_a_signal_found),
        IN_WORLD(a_whole_table_that_matches_settles_earlier_days_only),
        IN_WORLD(wrong_data_is_news_after_a_late_sync),
        IN_WORLD(only_the_critical_and_unacknowledged_is_repeated),
        IN_WORLD(a_channel_that_needs_renewal_is_always_reminded),
        IN_WORLD(what_outlasts_a_silence_is_announced),
        IN_WORLD(a_database_that_is_down_is_one_incident),
        IN_WORLD(a_listing_closes_what_its_failure_opened),
        IN_WORLD(signals_that_cannot_be_read_are_an_incident),
        IN_WORLD(a_quiet_run_only_closes),
        IN_WORLD(pruning_keeps_who_was_told_of_what_is_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
