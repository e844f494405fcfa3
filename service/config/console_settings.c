#include "service/config/console_settings.h"

#include "service/config/listen_address.h"

#include <string.h>

enum { MIN_TOKEN_LENGTH = 16 };

#define ADD_A_USER "such as users = ( { name = \"oncall\"; role = \"operator\"; token = \"${ONCALL_TOKEN}\"; } );"

static bool check_token(const char *token, GError **error)
{
    for (const char *at = token; *at; at++)
        if (!g_ascii_isprint(*at) || (*at == ' ' && (at == token || !at[1])))
            return FAIL(error, ERROR_USAGE, "a token is printable ASCII, with no space at either end");
    return strlen(token) >= MIN_TOKEN_LENGTH ||
           FAIL(error, ERROR_USAGE,
                "this token is too short: it has %zu characters, and needs at least %d. Make one of 32 with: openssl "
                "rand -hex 16",
                strlen(token), MIN_TOKEN_LENGTH);
}

static const Setting user_settings[] = {
    {SETTING("name", SETTING_TEXT, ConsoleUser, name), .required = true, .help = "What the history calls this user"},
    {SETTING("role", SETTING_CHOICE, ConsoleUser, role), .min = ROLE_VIEWER, CHOICES("viewer", "scheduler", "operator"),
     .fallback = "viewer", .help = "What the user may do"},
    {SETTING("token", SETTING_TEXT, ConsoleUser, token), .required = true, .secret = true, .check = check_token,
     .help = "What the user signs in with"},
    {SETTING("row_values", SETTING_SWITCH, ConsoleUser, row_values), .help = "Whether the user sees keys and values"},
    {0},
};

static void check_distinct(SettingsReader *reader, const config_setting_t *list, const GPtrArray *users)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) tokens = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < users->len; i++) {
        const ConsoleUser *user = users->pdata[i];
        const config_setting_t *node = config_setting_get_elem(list, i);
        if (user->name && !g_hash_table_add(names, (char *)user->name))
            settings_problem(reader, node, "two users are named %s", user->name);
        if (user->token && !g_hash_table_add(tokens, (char *)user->token))
            settings_problem(reader, node, "this user has the token of an earlier one: give each their own");
    }
}

static void read_users(SettingsReader *reader, const config_setting_t *node, void *field)
{
    if (!settings_expect_list(reader, node))
        return;
    GPtrArray *users = settings_keep(reader, g_ptr_array_new_with_free_func(g_free), (GDestroyNotify)g_ptr_array_unref);
    for (int i = 0; i < config_setting_length(node); i++) {
        ConsoleUser *user = g_new0(ConsoleUser, 1);
        settings_default(reader, user_settings, user);
        settings_read(reader, config_setting_get_elem(node, (unsigned)i), user_settings, user);
        g_ptr_array_add(users, user);
    }
    if (users->len == 0)
        settings_problem(reader, node, "there is no user: add one, %s", ADD_A_USER);
    check_distinct(reader, node, users);
    *(GPtrArray **)field = users;
}

static bool check_url(const char *text, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    const bool is_web = uri && g_strv_contains((const char *const[]){"http", "https", NULL}, g_uri_get_scheme(uri));
    if (!is_web || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || strpbrk(text, " \"<>\\"))
        return FAIL(error, ERROR_USAGE, "write the console's address, such as https://recon.example.com");
    if (g_uri_get_userinfo(uri) || g_uri_get_query(uri) || g_uri_get_fragment(uri) || strstr(g_uri_get_path(uri), "//"))
        return FAIL(error, ERROR_USAGE, "it may have a path, but no user, query, fragment or doubled slash");
    return true;
}

static bool check_listen(const char *text, GError **error)
{
    g_autoptr(GInetSocketAddress) address = listen_address_parse(text, error);
    return address != NULL;
}

static bool check_proxy(const char *text, GError **error)
{
    g_autoptr(GInetAddressMask) network = g_inet_address_mask_new_from_string(text, NULL);
    return network || FAIL(error, ERROR_USAGE, "write an address such as 10.0.0.5, or a network such as 10.0.0.0/24");
}

const Setting console_settings[] = {
    {SETTING("listen", SETTING_TEXT, ConsoleSettings, listen), .fallback = "127.0.0.1:8470", .check = check_listen,
     .help = "Where `serve` listens"},
    {SETTING("url", SETTING_TEXT, ConsoleSettings, url), .check = check_url, .help = "Where alerts link to"},
    {SETTING("tls_cert", SETTING_TEXT, ConsoleSettings, tls_cert),
     .help = "A PEM file: its certificate, and the chain"},
    {SETTING("tls_key", SETTING_TEXT, ConsoleSettings, tls_key), .help = "A PEM file: that certificate's key"},
    {SETTING("tls_proxies", SETTING_LIST, ConsoleSettings, tls_proxies), .check = check_proxy,
     .help = "The addresses of the proxies that serve it over TLS"},
    {SETTING("users", SETTING_CUSTOM, ConsoleSettings, users), .read = read_users, .members = user_settings,
     .help = "Who may use it"},
    {0},
};

static void split_url(SettingsReader *reader, ConsoleSettings *console)
{
    console->base = "";
    if (!console->url)
        return;
    const size_t length = strlen(console->url) - (g_str_has_suffix(console->url, "/") ? 1 : 0);
    console->url = settings_keep(reader, g_strndup(console->url, length), g_free);
    console->base = strchrnul(strstr(console->url, "://") + strlen("://"), '/');
}

static void read_group(SettingsReader *reader, const config_setting_t *group, ConsoleSettings *console)
{
    settings_read(reader, group, console_settings, console);
    const config_setting_t *proxies = config_setting_get_member(group, "tls_proxies");
    if (proxies && config_setting_is_aggregate(proxies) && config_setting_length(proxies) == 0)
        settings_problem(reader, proxies, "this is empty: name a proxy, or leave it out");
    if (!config_setting_get_member(group, "tls_cert") != !config_setting_get_member(group, "tls_key"))
        settings_problem(reader, group, "set both tls_cert and tls_key, or neither");
}

void console_settings_read(SettingsReader *reader, const config_setting_t *group, bool is_needed,
                           ConsoleSettings *console)
{
    const guint earlier_problems = settings_problems(reader)->len;
    settings_default(reader, console_settings, console);
    if (group)
        read_group(reader, group, console);
    split_url(reader, console);
    GPtrArray *mistakes = is_needed ? g_ptr_array_new() : settings_take_problems(reader, earlier_problems);
    console->mistakes = settings_keep(reader, mistakes, (GDestroyNotify)g_ptr_array_unref);
}

bool console_settings_check_users(const ConsoleSettings *console, GError **error)
{
    return console->users ||
           FAIL(error, ERROR_USAGE, "there is no user, so `serve` cannot start: add one to `console`, %s", ADD_A_USER);
}

bool console_settings_check_listen(const ConsoleSettings *console, const char *listen, GError **error)
{
    g_autoptr(GInetSocketAddress) address = listen_address_parse(listen, error);
    if (!address)
        return false;
    const bool has_tls = console->tls_cert || (console->tls_proxies && *console->tls_proxies);
    return has_tls || g_inet_address_get_is_loopback(g_inet_socket_address_get_address(address)) ||
           FAIL(error, ERROR_USAGE,
                "%s is not a loopback address, so it needs TLS: set console.tls_cert and console.tls_key, or name the "
                "proxy that has TLS in console.tls_proxies",
                listen);
}
