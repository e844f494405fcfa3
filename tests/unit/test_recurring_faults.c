/* Which of a table's bad nights are news, and which continue a matter that is known. */
#include "tests/unit/alert_world.h"

#include "alerting/recurrence.h"

static TableResult *lacks_column(const char *partition, const char *column)
{
    TableResult *result = on_day(verdict("orders", SEVERITY_WARNING), partition);
    result->rows = (RowCounts){.side = {1000, 1000}};
    result_add_schema(result, "column", column, "text", NULL, "the target lacks it")->differs = true;
    result_add_cause(result, "schema_drift", "the evidence", "the advice");
    return result;
}

static TableResult *with_rows(TableResult *result, int64_t source, DifferenceKind kind, int64_t rows)
{
    result->rows = (RowCounts){.side = {source, source}};
    result->rows.kind[kind] = rows;
    return result;
}

static TableResult *loses(const char *partition, int64_t rows)
{
    return with_rows(on_day(verdict("orders", SEVERITY_CRITICAL), partition), 1000, ROW_MISSING, rows);
}

static bool recurs(TableResult *told, TableResult *later)
{
    const bool same = result_recurs(PROBLEM_DATA, told, later);
    result_free(told);
    result_free(later);
    return same;
}

static TableResult *changes(int64_t source, int64_t rows, const char *column)
{
    TableResult *result = with_rows(verdict("orders", SEVERITY_CRITICAL), source, ROW_CHANGED, rows);
    counts_add(result->column_rows, column, rows);
    return result;
}

static TableResult *breaks(const char *rule_name, int64_t failing)
{
    TableResult *result = verdict("orders", SEVERITY_WARNING);
    RuleResult *rule = rule_results_add(result->rules, rule_name, RULE_NOT_NULL);
    rule->status = RULE_BROKEN;
    rule->severity = SEVERITY_WARNING;
    rule->failing = failing;
    rule->rows = 1000;
    return result;
}

static TableResult *sums(const char *source, const char *target)
{
    TableResult *result = with_rows(verdict("orders", SEVERITY_WARNING), 1000, ROW_CHANGED, COUNT_UNKNOWN);
    result_add_metric(result, "sum:amount", source, target);
    return result;
}

static TableResult *in_flight(TableResult *result, int64_t rows)
{
    result->rows.kind[ROW_CHANGED] += rows;
    result->rows.in_flight = rows;
    return result;
}

TEST(only_the_same_fault_at_much_the_same_size_recurs)
{
    const char *day = "2026-12-24";
    assert_true(recurs(lacks_column(day, "coupon"), in_flight(lacks_column(day, "coupon"), 50)));
    assert_false(recurs(lacks_column(day, "coupon"), lacks_column(day, "channel")));
    assert_false(recurs(lacks_column(day, "coupon"), with_rows(lacks_column(day, "coupon"), 1000, ROW_MISSING, 1)));
    assert_true(recurs(loses(day, 100), loses(day, 125)));
    assert_false(recurs(loses(day, 100), loses(day, 126)));
    assert_true(recurs(loses(day, 100), loses(day, 40)));
    assert_false(recurs(loses(day, 100), loses(day, 39)));
    assert_true(recurs(loses(day, 10), loses(day, 1)));
    assert_true(recurs(with_rows(lacks_column(day, "coupon"), 1000, ROW_MISSING, 50), lacks_column(day, "coupon")));
    assert_true(recurs(changes(9000, 9000, "paid_at"), changes(1000, 1000, "paid_at")));
    assert_false(recurs(loses(day, 100), with_rows(loses(day, 0), 1000, ROW_EXTRA, 5)));
    assert_true(recurs(changes(1000, 1000, "paid_at"), changes(9000, 9000, "paid_at")));
    assert_true(recurs(changes(1000, 3, "paid_at"), changes(10, 3, "paid_at")));
    assert_false(recurs(changes(1000, 3, "paid_at"), changes(1000, 3, "amount")));
    assert_true(recurs(breaks("not_null:a", 10), breaks("not_null:a", 9)));
    assert_false(recurs(breaks("not_null:a", 10), breaks("not_null:a", 20)));
    assert_false(recurs(breaks("not_null:a", 10), breaks("not_null:b", 10)));
    assert_true(recurs(sums("1000", "995"), sums("2000", "1990")));
    assert_false(recurs(sums("1000", "995"), sums("1000", "991")));
}

static void a_fault_cannot_grow_unnoticed_by_small_steps(G_GNUC_UNUSED void **state)
{
    record(loses("2026-12-21", 100));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    record(loses("2026-12-22", 120));
    assert_tick_sends("reminder orders critical; ", "reminder orders critical; ");
    record(loses("2026-12-23", 140));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    assert_int_equal(counts().open_critical, 3);
}

static void only_the_newest_open_partition_reminds(G_GNUC_UNUSED void **state)
{
    record(loses("2026-12-21", 5));
    record(loses("2026-12-22", 5));
    record(loses("2026-12-23", 5));
    assert_tick_sends("opened orders critical; reminder orders critical; reminder orders critical; ",
                      "opened orders critical + reminder orders critical + reminder orders critical; ");
    let_pass(HOURS(4));
    assert_tick_sends("reminder orders critical; ", "reminder orders critical; ");
    record(on_day(verdict("orders", SEVERITY_NONE), "2026-12-23"));
    assert_tick_sends("resolved orders critical; ", "resolved orders critical; ");
    let_pass(HOURS(4));
    assert_tick_sends("reminder orders critical; ", "reminder orders critical; ");
}

static void an_acknowledged_matter_is_told_once_a_night(G_GNUC_UNUSED void **state)
{
    record(loses("2026-12-21", 5));
    assert_tick_sends("opened orders critical; ", "opened orders critical; ");
    const Acknowledgement ack = {.pattern = "orders", .person = "ann"};
    g_ptr_array_unref(alerts_acknowledge(&world.config, world.store, &ack, NULL));
    let_pass(HOURS(24));
    record(loses("2026-12-22", 5));
    assert_tick_sends("reminder orders critical; ", "reminder orders critical; ");
    let_pass(HOURS(5));
    assert_tick_sends("", "");
}

static void a_channel_that_never_heard_of_it_is_told_as_news(G_GNUC_UNUSED void **state)
{
    const Silence quiet = {
        .pattern = "orders", .partition = "2026-12-21", .created_by = "ann", .ends_at = clock_now() + HOURS(48)};
    assert_true(alerts_silence(world.store, &quiet, NULL));
    record(lacks_column("2026-12-21", "coupon"));
    record(lacks_column("2026-12-22", "coupon"));
    record(lacks_column("2026-12-23", "coupon"));
    assert_tick_sends("", "opened orders warning + reminder orders warning; ");
}

static void a_backfill_in_any_order_is_one_matter(G_GNUC_UNUSED void **state)
{
    record(lacks_column("2026-12-22", "coupon"));
    record(lacks_column("2026-12-20", "coupon"));
    record(lacks_column("2026-12-21", "coupon"));
    assert_tick_sends("", "opened orders warning + reminder orders warning + reminder orders warning; ");
}

static void an_error_recurs_only_in_the_same_words(G_GNUC_UNUSED void **state)
{
    record(on_day(failure("orders", SEVERITY_WARNING, NULL), "2026-12-21"));
    record(on_day(failure("orders", SEVERITY_WARNING, NULL), "2026-12-22"));
    TableResult *other = on_day(failure("orders", SEVERITY_WARNING, NULL), "2026-12-23");
    *other->error = 'I';
    record(other);
    assert_tick_sends("", "opened orders warning + reminder orders warning + opened orders warning; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_same_fault_at_much_the_same_size_recurs),
        IN_WORLD(a_fault_cannot_grow_unnoticed_by_small_steps),
        IN_WORLD(only_the_newest_open_partition_reminds),
        IN_WORLD(an_acknowledged_matter_is_told_once_a_night),
        IN_WORLD(a_channel_that_never_heard_of_it_is_told_as_news),
        IN_WORLD(a_backfill_in_any_order_is_one_matter),
        IN_WORLD(an_error_recurs_only_in_the_same_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
