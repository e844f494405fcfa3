/* What a warning that the history has taught does to incidents, their wording and acceptances. */
#include "tests/unit/alert_world.h"

#include "alerting/wording.h"
#include "service/schedule/acceptance.h"

/* A match of 100 rows, with that many NULLs in `amount` and in `note`. */
static TableResult *learned(const char *code, const char *amount_nulls, const char *note_nulls)
{
    TableResult *result = verdict("orders", SEVERITY_NONE);
    result->rows.side[SOURCE] = result->rows.side[TARGET] = 100;
    result_add_metric(result, "nulls:amount", amount_nulls, amount_nulls);
    result_add_metric(result, "nulls:note", note_nulls, note_nulls);
    result_add_cause(result, code, "the evidence", "the advice");
    result_raise(result, SEVERITY_WARNING, "the evidence");
    return result;
}

static void another_cause_or_column_is_news(G_GNUC_UNUSED void **state)
{
    record(learned("column_emptied", "90", "1"));
    assert_tick_sends("", "opened orders warning; ");
    record(learned("column_emptied", "95", "2"));
    assert_tick_sends("", "");
    record(learned("column_emptied", "95", "80"));
    assert_tick_sends("", "worsened orders warning; ");
    record(learned("frozen", "0", "0"));
    assert_tick_sends("", "worsened orders warning; ");
}

static void a_count_does_not_resolve_an_emptied_column(G_GNUC_UNUSED void **state)
{
    record(learned("column_emptied", "90", "1"));
    TableResult *count = verdict("orders", SEVERITY_NONE);
    count->level = LEVEL_L1;
    record(count);
    assert_tick_sends("", "opened orders warning; ");
    record(verdict("orders", SEVERITY_NONE));
    assert_tick_sends("", "resolved orders warning; ");
}

static bool is_covered(const TableResult *accepted, TableResult *later)
{
    const bool covered = acceptance_covers(accepted, later);
    result_free(later);
    return covered;
}

static void an_acceptance_ends_with_another_cause_or_column(G_GNUC_UNUSED void **state)
{
    g_autoptr(TableResult) accepted = learned("column_emptied", "90", "1");
    assert_true(is_covered(accepted, learned("column_emptied", "90", "2")));
    assert_false(is_covered(accepted, learned("column_emptied", "90", "80")));
    assert_false(is_covered(accepted, learned("frozen", "90", "1")));
    assert_false(is_covered(accepted, learned("unusual_size", "90", "1")));
}

static void assert_worded(const char *code, Language language, const char *headline, const char *line)
{
    g_autoptr(Alert) alert = alert_new(EVENT_OPENED, "orders", 0);
    alert->severity = SEVERITY_WARNING;
    g_ptr_array_add(alert->results, learned(code, "90", "1"));
    g_autoptr(Wording) wording = wording_new(alert, language, NULL);
    assert_string_equal(wording->headline, headline);
    assert_int_equal(wording->details->len, 3); /* the rows, the cause and its advice */
    assert_string_equal(wording->details->pdata[1], line);
}

static void each_cause_is_worded(G_GNUC_UNUSED void **state)
{
    const char *english = "WARNING: orders matches, but looks wrong";
    assert_worded("column_emptied", LANGUAGE_EN, english,
                  "Unusual: a column has gone mostly NULL (column_emptied): the evidence");
    assert_worded("unusual_size", LANGUAGE_EN, english,
                  "Unusual: far more or fewer rows than usual (unusual_size): the evidence");
    assert_worded("frozen", LANGUAGE_ZH, "警告：orders 两端一致，但数据可疑",
                  "异常：数据已停止更新 (frozen)：the evidence");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(another_cause_or_column_is_news),
        IN_WORLD(a_count_does_not_resolve_an_emptied_column),
        cmocka_unit_test(an_acceptance_ends_with_another_cause_or_column),
        cmocka_unit_test(each_cause_is_worded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
