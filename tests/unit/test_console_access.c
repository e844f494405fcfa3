/* The limit on wrong tokens, the life of a sign-in, and which errors may quote a row. */
#include "checks/model/read_errors.h"
#include "service/console/http/sign_ins.h"
#include "service/console/http/token_limit.h"
#include "tests/unit/unit.h"

static void guess(const char *address, int64_t now)
{
    for (int i = 0; i < MAX_WRONG_TOKENS; i++) {
        g_autofree char *token = g_strdup_printf("guess %d", i);
        assert_int_equal(token_limit_count(address, fingerprint_of(token), false, now).wait, 0);
    }
}

static GTimeSpan wait_of_right_token(const char *address, int64_t now)
{
    return token_limit_count(address, fingerprint_of("right"), true, now).wait;
}

TEST(a_limit_is_of_one_client_and_ends)
{
    guess("192.0.2.1", 0);
    guess("::ffff:192.0.2.3", 0);
    guess("2001:db8:0:1::1", 0);
    assert_int_equal(wait_of_right_token("192.0.2.1", 1), TOKEN_LIMIT_PERIOD - 1);
    assert_int_equal(wait_of_right_token("192.0.2.2", 1), 0);
    assert_int_equal(wait_of_right_token("::ffff:192.0.2.4", 1), 0);
    assert_int_equal(wait_of_right_token("2001:db8:0:1:ffff::2", 1), TOKEN_LIMIT_PERIOD - 1);
    assert_int_equal(wait_of_right_token("2001:db8:0:2::1", 1), 0);
    assert_int_equal(wait_of_right_token("192.0.2.1", TOKEN_LIMIT_PERIOD), 0);
}

TEST(only_so_many_clients_are_counted)
{
    const int64_t now = G_TIME_SPAN_HOUR;
    guess("192.0.2.1", now);
    for (int i = 0; i < MAX_COUNTED_CLIENTS; i++) {
        assert_true(wait_of_right_token("192.0.2.1", now) > 0);
        g_autofree char *address = g_strdup_printf("2001:db8:%x::", i);
        token_limit_count(address, fingerprint_of("wrong"), false, now);
    }
    assert_int_equal(wait_of_right_token("192.0.2.1", now), 0);
}

TEST(a_sign_in_expires_and_only_its_own_users_push_it_out)
{
    ConsoleUser ann = {.name = "ann", .token = "a"};
    ConsoleUser bob = {.name = "bob", .token = "b"};
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    g_ptr_array_add(users, &ann);
    g_ptr_array_add(users, &bob);
    const ConsoleSettings console = {.users = users};
    g_autofree char *of_ann = sign_in_begin(&ann, 0);
    g_autofree char *of_bob = sign_in_begin(&bob, 0);
    for (int i = 0; i < MAX_SIGN_INS_OF_USER; i++) {
        assert_ptr_equal(sign_in_user(&console, of_bob, 0), &bob);
        g_free(sign_in_begin(&bob, 0));
    }
    assert_null(sign_in_user(&console, of_bob, 0));
    assert_ptr_equal(sign_in_user(&console, of_ann, SIGN_IN_LIFE - 1), &ann);
    assert_null(sign_in_user(&console, of_ann, SIGN_IN_LIFE));
}

TEST(what_a_database_says_while_it_reads_rows_is_withheld)
{
    static const char *const starts[] = {
        "reading shop.orders: ",
        "hashing shop.订单 2026: ",
        "odsrecon.conf:7: rule paid: reading dw.ods.orders: ",
        "reading shop.two\nlines: ",
        "it failed (reading shop.orders: ",
        "reading dw.orders: connection 'dw': it does not answer; reading shop.orders: ",
        "3 rows are missing; and the check is not complete: reading shop.orders: ",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *error = g_strconcat(starts[i], "not a number: \"secret\"\nreading a.b: interrupted", NULL);
        g_autofree char *shown = read_error_withhold(error);
        assert_true(g_str_has_prefix(shown, starts[i]));
        assert_true(g_str_has_prefix(shown + strlen(starts[i]), "the message may quote a row"));
        assert_null(strstr(shown, "secret"));
    }
    assert_null(read_error_withhold("'shop' has no table 'orders'"));
    assert_null(read_error_withhold("accepted by ann: reading the log: all is well"));
    assert_null(read_error_withhold("reading shop.orders: connection 'shop': it does not answer"));
    assert_null(read_error_withhold("reading shop.orders: the query was cancelled after 0.5 s, which is the "
                                    "connection's query_timeout"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_is_of_one_client_and_ends),
        cmocka_unit_test(only_so_many_clients_are_counted),
        cmocka_unit_test(a_sign_in_expires_and_only_its_own_users_push_it_out),
        cmocka_unit_test(what_a_database_says_while_it_reads_rows_is_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
