/* Whom the console takes a request to be from, and how it keeps a large reply. */
#include "common/temp_file.h"
#include "service/console/client_origin.h"
#include "service/console/http/console_response.h"
#include "tests/unit/unit.h"

TEST(only_a_declared_proxy_is_believed)
{
    static const struct {
        const char *peer, *forwarded_for, *scheme, *client;
        bool has_own_tls, is_tls, is_exposed;
    } cases[] = {
        {.peer = "127.0.0.1", .forwarded_for = "192.0.2.1", .scheme = "https", .client = "127.0.0.1"},
        {.peer = "::1", .client = "::1"},
        {.peer = "10.2.0.1", .forwarded_for = "127.0.0.1", .scheme = "https", .client = "10.2.0.1", .is_exposed = true},
        {.peer = "10.2.0.1", .has_own_tls = true, .client = "10.2.0.1", .is_tls = true},
        {.peer = "10.0.0.5", .client = "10.0.0.5", .is_tls = true},
        {.peer = "10.0.0.5", .forwarded_for = "192.0.2.9, 192.0.2.1,10.1.0.7", .client = "192.0.2.1", .is_tls = true},
        {.peer = "10.0.0.5", .forwarded_for = "192.0.2.9, unknown", .client = "10.0.0.5", .is_tls = true},
        {.peer = "fd00::7", .forwarded_for = "2001:DB8::1", .client = "2001:db8::1", .is_tls = true},
        {.peer = "10.0.0.5", .scheme = "http", .client = "10.0.0.5", .is_exposed = true},
    };
    const Config config = {.console.tls_proxies = (char *[]){"10.0.0.5", "10.1.0.0/24", "fd00::/64", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(headers, "x-forwarded-for", (char *)cases[i].forwarded_for);
        g_hash_table_insert(headers, "x-forwarded-proto", (char *)cases[i].scheme);
        g_autoptr(GInetAddress) peer = g_inet_address_new_from_string(cases[i].peer);
        const ClientOrigin origin =
            client_origin(&(ConsoleRequest){.config = &config, .headers = headers}, peer, cases[i].has_own_tls);
        assert_string_equal(origin.address, cases[i].client);
        assert_int_equal(origin.is_tls, cases[i].is_tls);
        assert_int_equal(origin.is_exposed, cases[i].is_exposed);
        g_free(origin.address);
    }
}

enum { LINES = 200000, LINE_BYTES = 8 };

static void write_lines(ConsoleResponse *response)
{
    FILE *out = response_begin(response, HTTP_OK, "text/csv");
    for (int i = 0; i < LINES; i++)
        fprintf(out, "%07d\n", i);
    response_finish(response);
}

TEST(a_large_body_moves_to_a_file_whole)
{
    ConsoleResponse response = {0};
    write_lines(&response);
    assert_true(response.in_file && !response.bytes && !response.write_failure);
    assert_int_equal(response.length, LINES * LINE_BYTES);
    g_autofree char *text = g_malloc0(response.length + 1);
    assert_true(temp_file_read(response.file, 0, text, response.length));
    for (int i = 0; i < LINES; i++)
        assert_int_equal(g_ascii_strtoll(text + (size_t)i * LINE_BYTES, NULL, 10), i);
    response_clear(&response);
}

TEST(a_body_that_cannot_be_kept_is_a_failure_until_another_begins)
{
    ConsoleResponse response = {.spill_dir = "/dev/null/folder"};
    write_lines(&response);
    assert_int_not_equal(response.write_failure, 0);
    response_json(&response, HTTP_OK, json_object());
    response_finish(&response);
    assert_int_equal(response.write_failure, 0);
    assert_int_equal(response.bytes->len, response.length);
    response_clear(&response);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_declared_proxy_is_believed),
        cmocka_unit_test(a_large_body_moves_to_a_file_whole),
        cmocka_unit_test(a_body_that_cannot_be_kept_is_a_failure_until_another_begins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
