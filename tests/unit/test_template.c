/* The template expander, and the syntaxes that are built on it. */
#include "checks/model/placeholders.h"
#include "common/template.h"
#include "service/config/expand.h"
#include "tests/unit/unit.h"

static void assert_text(char *text, const char *expected)
{
    assert_non_null(text);
    assert_string_equal(text, expected);
    g_free(text);
}

static void assert_refused(const char *text, GError **error, const char *message)
{
    assert_null(text);
    assert_true(error_is(*error, ERROR_USAGE));
    assert_true(*error && strstr((*error)->message, message));
    g_clear_error(error);
}

TEST(every_occurrence_is_replaced)
{
    assert_text(template_replace("{a}{b}-{a}", "a", "1", "b", "", NULL), "1-1");
    assert_text(template_replace("", "a", "1", NULL), "");
}

TEST(a_value_is_not_expanded_again)
{
    assert_text(template_replace("{a}:{b}", "a", "{b}", "b", "{a}", NULL), "{b}:{a}");
    assert_text(template_replace("{{a}}", "a", "b", "b", "2", NULL), "{b}");
}

TEST(other_braces_stay)
{
    assert_text(template_replace("{c} {} {a:x} { a} } {a", "a", "1", NULL), "{c} {} {a:x} { a} } {a");
    assert_text(template_replace("{\"k\": {a}}", "a", "1", NULL), "{\"k\": 1}");
}

TEST(sql_keeps_the_braces_of_its_strings)
{
    Partition day;
    assert_true(partition_parse("2026-12-24", &day, NULL));
    const Placeholders values = {.name = "it's {date}", .partition = &day};
    assert_text(placeholders_expand("{name} = '{zebra}' AND '{date:%Y%m%d}' <> '{a,b}'", &values, NULL),
                "it's {date} = '{zebra}' AND '20261224' <> '{a,b}'");
    g_autoptr(GError) error = NULL;
    assert_refused(placeholders_expand("'{a,b}' = {zebra}", &values, &error), &error, "{zebra} is not a placeholder");
    assert_refused(placeholders_expand("'{dates}'", &values, &error), &error, "{dates} is not a placeholder");
    assert_refused(placeholders_expand("{name:x}", &values, &error), &error, "{name} takes no format");
}

TEST(a_reference_can_be_escaped_and_must_be_closed)
{
    g_setenv("TEMPLATE_TEST", "${TEMPLATE_TEST}", true);
    assert_text(expand_references("${TEMPLATE_TEST} $${a} $$${b {c} $", NULL), "${TEMPLATE_TEST} ${a} $${b {c} $");
    g_autoptr(GError) error = NULL;
    assert_refused(expand_references("${TEMPLATE_TEST", &error), &error, "never closed");
    assert_refused(expand_references("${TEMPLATE_TEST:x}", &error), &error, "TEMPLATE_TEST:x is not set");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_occurrence_is_replaced),
        cmocka_unit_test(a_value_is_not_expanded_again),
        cmocka_unit_test(other_braces_stay),
        cmocka_unit_test(sql_keeps_the_braces_of_its_strings),
        cmocka_unit_test(a_reference_can_be_escaped_and_must_be_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
