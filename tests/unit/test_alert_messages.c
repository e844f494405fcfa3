#include "tests/unit/unit.h"

#include "alerting/advice.h"
#include "alerting/compose.h"
#include "alerting/mail.h"
#include "alerting/signing.h"
#include "common/text.h"

#include <string.h>

static void assert_takes(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    g_free(text);
}

TEST(signatures_match_the_vectors)
{
    assert_takes(sign_dingtalk("SECfake-not-a-secret", 1700000000000), "g6GKxHzJqc6nc7F4n5hmeRvV4rA0UmHSTtBDQsPIVt8=");
    assert_takes(sign_feishu("fake-not-a-secret", 1700000000), "lgQosrfA9MBEe5MXDxdeTDRPOCgt1+TuK7UfJT5FZVY=");
    assert_takes(sign_webhook("whsec_ZmFrZS1mYWtlLWZha2UtZmFrZS1mYWtl", "msg_1", 1700000000, "{\"type\":\"test\"}"),
                 "v1,Lu3R6PcJLKg6hYwht+bVriOLES25SntngiUDgIvn1Oo=");
}

TEST(a_webhook_secret_may_lack_its_prefix_or_padding)
{
    static const char *const spellings[][2] = {
        {"whsec_YWJjZA==", "whsec_YWJjZA"}, {"whsec_YWJjZGU=", "YWJjZGU"}, {"whsec_YWJjZGVm", "YWJjZGVm"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *clean = sign_webhook(spellings[i][0], "id", 1, "body");
        assert_takes(sign_webhook(spellings[i][1], "id", 1, "body"), clean);
    }
    assert_takes(sign_webhook("whsec_YWJjZA==", "id", 1, "body"), "v1,2zpBCeumEMbtOHaHLTjNVTD2QTPa5fSGSzXODp5pdbc=");
    assert_false(sign_webhook_secrets_are_valid("hunter 2!"));
}

static Alert *differing(const char *table, Severity severity)
{
    Alert *alert = alert_new(EVENT_OPENED, table, 0);
    alert->severity = severity;
    alert->incident = g_uuid_string_random();
    alert->partition = g_strdup("2026-12-24");
    alert->owner = g_strdup("payments");
    TableResult *result = result_new(NULL, NULL);
    result->table = g_strdup(table);
    result->status = STATUS_DIFFER;
    result->rows = (RowCounts){.side = {1200000, 1199999}, .kind = {1, 0, 2}};
    result_add_metric(result, "sum:amount", "1200.5", "1188");
    result_add_metric(result, "sum:same", "7", "7");
    result_add_metric(result, "latest:paid_at", "row-value", "other-row-value")->holds_row_value = true;
    result_add_cause(result, "missed_updates", "2 rows are newer at the source", "Sync by update time.");
    g_ptr_array_add(alert->results, result);
    return alert;
}

static char *compose(const GPtrArray *alerts, Language language, TextLimits limits)
{
    return compose_plain_text(&(Message){.id = "id", .alerts = alerts}, language, limits);
}

TEST(a_message_says_it_all_at_a_glance)
{
    g_autoptr(GPtrArray) alerts = alerts_new();
    g_ptr_array_add(alerts, differing("orders", SEVERITY_CRITICAL));
    assert_takes(compose(alerts, LANGUAGE_EN, (TextLimits){.max_bytes = 2048}),
                 "odsrecon CRITICAL: orders 2026-12-24 differs\n"
                 "Rows: source 1,200,000, target 1,199,999 (1 missing, 2 changed)\n"
                 "sum:amount: source 1200.5, target 1188\n"
                 "Likely cause: updates were missed (missed_updates): 2 rows are newer at the source\n"
                 "What to do: Sync by update time.\n"
                 "Owner: payments\n"
                 "Run: odsrecon run --tables orders --date 2026-12-24\n"
                 "To stop reminders: odsrecon ack --date 2026-12-24 orders");
    g_autofree char *chinese = compose(alerts, LANGUAGE_ZH, (TextLimits){.max_bytes = 2048});
    assert_true(g_str_has_prefix(chinese, "odsrecon 严重：orders 2026-12-24 数据不一致\n行数：源端 1,200,000"));
    assert_non_null(strstr(chinese, "可能原因：更新未同步"));
    ((TableResult *)((Alert *)alerts->pdata[0])->results->pdata[0])->sampled = 0.1;
    g_autofree char *sampled = compose(alerts, LANGUAGE_EN, (TextLimits){.max_bytes = 2048});
    assert_non_null(strstr(sampled, "(1 missing, 2 changed) in a sample of 10%\n"));
}

TEST(a_group_puts_the_worst_first_and_counts_what_it_leaves_out)
{
    g_autoptr(GPtrArray) alerts = alerts_new();
    for (int i = 0; i < 200; i++) {
        g_autofree char *table = g_strdup_printf("t%d", i);
        g_ptr_array_add(alerts, differing(table, i == 150 ? SEVERITY_CRITICAL : SEVERITY_WARNING));
    }
    g_autofree char *text = compose(alerts, LANGUAGE_EN, (TextLimits){.max_bytes = 2048});
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const guint count = g_strv_length(lines);
    g_autofree char *more = g_strdup_printf("… and %u more", 200 - (count - 3));
    assert_string_equal(lines[0], "odsrecon 1 critical, 199 warning");
    assert_string_equal(lines[1], "CRITICAL: t150 2026-12-24 differs | source 1,200,000, target 1,199,999 "
                                  "(1 missing, 2 changed) | updates were missed | payments");
    assert_string_equal(lines[count - 2], more);
    assert_string_equal(lines[count - 1], "All open incidents: odsrecon alert list");
}

TEST(a_stand_down_is_not_counted_as_a_recovery)
{
    g_autoptr(GPtrArray) alerts = alerts_new();
    for (Resolution resolution = 0; resolution < RESOLUTIONS; resolution++) {
        Alert *alert = differing("orders", SEVERITY_CRITICAL);
        alert->event = EVENT_RESOLVED;
        alert->resolution = resolution;
        g_autofree char *stored = alert_to_text(alert);
        alert_free(alert);
        g_ptr_array_add(alerts, alert_from_text(stored));
    }
    g_autofree char *text = compose(alerts, LANGUAGE_EN, (TextLimits){.max_bytes = 2048});
    assert_true(g_str_has_prefix(text, "odsrecon 4 stood down, 1 recovered\n"));
    assert_non_null(strstr(text, "STOOD DOWN: orders 2026-12-24 differs (still open, but no longer routed"));
}

static char *awkward_name(GRand *random, int longest)
{
    static const char *const pieces[] = {"a",  "表", "😀", "<",      ">",    "@", "[", "]", "://", "\"",   "'", "\\",
                                         "\n", "\r", " ", "\u200b", "$(x)", "`", "-", "&", "!",   "\x1b", ";", "7"};
    GString *name = g_string_new(NULL);
    for (int length = g_rand_int_range(random, 1, longest); length > 0; length--)
        g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(name, FALSE);
}

TEST(any_names_fit_and_stay_text)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 150; round++) {
        g_autoptr(GPtrArray) alerts = alerts_new();
        for (int count = round % 3 == 0 ? g_rand_int_range(random, 2, 12) : 1; count > 0; count--) {
            g_autofree char *name = awkward_name(random, round % 2 ? 8 : 600);
            Alert *alert = differing(name, SEVERITY_CRITICAL);
            result_add_cause(alert->results->pdata[0], name, name, name);
            g_ptr_array_add(alerts, alert);
        }
        g_autofree char *text = compose(alerts, (Language)(round % 5 == 0),
                                        (TextLimits){.max_bytes = 2048, .escape = text_escape_chat, .max_in_full = 3});
        g_autofree char *sent = text_json_escape(text);
        assert_in_range(strlen(sent), 1, 2048);
        assert_null(strpbrk(text, "<>@[]\r\x1b"));
        assert_null(strstr(text, "://"));
        assert_null(strstr(text, "\u200b"));
        assert_true(strstr(text, "odsrecon run --tables") || strstr(text, "odsrecon alert list"));
    }
}

TEST(a_shell_reads_a_quoted_name_back_even_from_a_chat)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) script = g_string_new("printf '%s|'");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 300; i++) {
        g_autofree char *name = awkward_name(random, 6);
        g_string_append_c(script, ' ');
        text_append_shell_word(script, name);
        g_string_append_printf(expected, "%s|", name);
    }
    g_autofree char *pasted = text_escape_chat(script->str);
    char *printed = NULL;
    char *arguments[] = {"bash", "-c", pasted, NULL};
    assert_true(g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL, NULL, NULL));
    assert_takes(printed, expected->str);
}

TEST(the_next_command_can_close_the_incident)
{
    g_autoptr(Alert) alert = differing("-a,b", SEVERITY_WARNING);
    TableResult *result = alert->results->pdata[0];
    result->configured_level = LEVEL_L2;
    result->sampled = 0.1;
    alert->level = LEVEL_L3;
    assert_takes(advice_next_command(alert, "/etc/my recon.conf"),
                 "odsrecon run --tables '-a?b' --date 2026-12-24 --level L3 --sample 1 -c '/etc/my recon.conf'");
    assert_takes(advice_ack_command(alert, NULL), "odsrecon ack --date 2026-12-24 -- '-a,b'");
}

TEST(an_address_is_one_address)
{
    assert_takes(mail_address("dw@example.com"), "dw@example.com");
    assert_takes(mail_address("数仓, 值班 <dw+on.call@example.com>"), "dw+on.call@example.com");
    static const char *const wrong[] = {"dw", "a@b, c@d", "a@b\n", "a@b>\r\nRCPT TO:<c@d", "A\r\nBcc: x <a@b>", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_null(mail_address(wrong[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_match_the_vectors),
        cmocka_unit_test(a_webhook_secret_may_lack_its_prefix_or_padding),
        cmocka_unit_test(a_message_says_it_all_at_a_glance),
        cmocka_unit_test(a_group_puts_the_worst_first_and_counts_what_it_leaves_out),
        cmocka_unit_test(a_stand_down_is_not_counted_as_a_recovery),
        cmocka_unit_test(any_names_fit_and_stay_text),
        cmocka_unit_test(a_shell_reads_a_quoted_name_back_even_from_a_chat),
        cmocka_unit_test(the_next_command_can_close_the_incident),
        cmocka_unit_test(an_address_is_one_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
