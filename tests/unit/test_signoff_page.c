/* The sign-off page's verdict and lists, for each state of a migration's tables and objects. */
#include "checks/model/object_result.h"
#include "service/reports/signoff/report_html.h"
#include "service/reports/signoff/shown_url.h"
#include "tests/unit/unit.h"

static char *page_of(Status status, Severity severity, GPtrArray *objects, Language language)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    TableResult *result = result_new(&(TableSpec){.id = "t", .level = LEVEL_L3}, NULL);
    result->status = status;
    result->severity = severity;
    g_ptr_array_add(results, result);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    char *page = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&page, &length);
    report_write_html(out, &(Report){.results = results, .objects = objects, .timezone = utc, .language = language});
    fclose(out);
    return page;
}

static void assert_holds(const char *page, const char *text)
{
    if (!strstr(page, text))
        fail_msg("the page lacks %s", text);
}

TEST(the_verdict_is_green_only_if_every_object_matches)
{
    static const struct {
        Status status;
        Severity severity;
        ObjectStatus object;
        const char *grade;
        const char *english;
        const char *chinese;
    } cases[] = {
        {STATUS_MATCH, SEVERITY_NONE, OBJECT_MATCH, "match", "No differences in 1 table and 2 objects",
         "1 个表和 2 个对象均无差异"},
        {STATUS_MATCH, SEVERITY_NONE, OBJECT_MISSING, "warning", "1 table matches; 1 object is missing or differs",
         "1 个表一致；1 个对象缺失或不一致"},
        {STATUS_MATCH, SEVERITY_NONE, OBJECT_NOT_COMPARED, "incomplete",
         "1 table matches; not all objects were compared", "1 个表一致；有对象未比对"},
        {STATUS_DIFFER, SEVERITY_MINOR, OBJECT_DIFFER, "warning",
         "1 of 1 table differs; 1 object is missing or differs", "1 个表中有 1 个不一致；1 个对象缺失或不一致"},
        {STATUS_DIFFER, SEVERITY_CRITICAL, OBJECT_NOT_COMPARED, "critical",
         "1 of 1 table differs; not all objects were compared", "1 个表中有 1 个不一致；有对象未比对"},
        {STATUS_ERROR, SEVERITY_CRITICAL, OBJECT_MISSING, "error",
         "1 of 1 table could not be checked; 1 object is missing or differs",
         "1 个表中有 1 个无法校验；1 个对象缺失或不一致"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) objects = object_results_new();
        object_results_add(objects, OBJECT_PRIMARY_KEY, "t", "t_pkey", OBJECT_MATCH, NULL);
        object_results_add(objects, OBJECT_VIEW, NULL, NULL, cases[i].object, NULL);
        for (Language language = LANGUAGE_EN; language <= LANGUAGE_ZH; language++) {
            g_autofree char *page = page_of(cases[i].status, cases[i].severity, objects, language);
            g_autofree char *verdict = g_strdup_printf("\"verdict %s\">\n  <h1>%s</h1>", cases[i].grade,
                                                       language == LANGUAGE_ZH ? cases[i].chinese : cases[i].english);
            assert_holds(page, verdict);
        }
    }
}

TEST(each_of_ten_thousand_objects_is_listed_after_the_problems)
{
    enum { MATCHES = 10000 };
    g_autoptr(GPtrArray) objects = object_results_new();
    for (int i = 0; i < MATCHES; i++)
        object_results_add(objects, OBJECT_UNIQUE, "t", "sound", OBJECT_MATCH, NULL);
    object_results_add(objects, OBJECT_ROUTINE, NULL, "hidden", OBJECT_NOT_COMPARED, NULL);
    object_results_add(objects, OBJECT_SEQUENCE, "t", "<b>", OBJECT_DIFFER, "<i>")->fix = g_strdup("SELECT '<u>'");
    g_autofree char *page = page_of(STATUS_MATCH, SEVERITY_NONE, objects, LANGUAGE_EN);
    g_auto(GStrv) items = g_regex_split_simple("<li class=\"object\">", page, G_REGEX_RAW, 0);
    assert_int_equal(g_strv_length(items), 1 + 2 + MATCHES);
    assert_holds(items[1], "&#60;b&#62;");
    assert_holds(items[1], "&#60;i&#62;<code class=\"fix\">SELECT &#39;&#60;u&#62;&#39;</code>");
    assert_holds(items[2], "hidden");
    assert_holds(items[2], "Objects that match: 10,000");
}

TEST(a_url_shows_only_what_is_known_to_be_harmless)
{
    static const char *const urls[][2] = {
        {"mysql://recon:p%40ss@[::1]:3307/shop?sslmode=require", "mysql://recon:***@[::1]:3307/shop?sslmode=require"},
        {"postgresql://:p@/shop?pass%77ord=p&host=/run", "postgresql://:***@/shop?host=/run&password=***"},
        {"odbc:DSN=erp; UID=scott; pWd={a;b}}c};Key=k", "odbc:DSN=erp;UID=scott;pWd=***;Key=***"},
        {"odbc:DSN=erp;UID=scott/tiger;Host=https://scott:tiger@db1", "odbc:DSN=erp;UID=***;Host=***"},
        {"sqlite:a@b.db", "sqlite:a@b.db"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        g_autofree char *shown = url_for_report(urls[i][0]);
        assert_string_equal(shown, urls[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verdict_is_green_only_if_every_object_matches),
        cmocka_unit_test(each_of_ten_thousand_objects_is_listed_after_the_problems),
        cmocka_unit_test(a_url_shows_only_what_is_known_to_be_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
