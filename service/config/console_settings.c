#include "service/config/console_settings.h"

#include <string.h>

static const Setting user_settings[] = {
    {SETTING("name", SETTING_TEXT, ConsoleUser, name), .required = true, .help = "What the history calls this user"},
    {SETTING("role", SETTING_CHOICE, ConsoleUser, role), .min = ROLE_VIEWER, CHOICES("viewer", "scheduler", "operator"),
     .fallback = "viewer", .help = "What the user may do"},
    {SETTING("token", SETTING_TEXT, ConsoleUser, token), .required = true, .secret = true,
     .help = "What the user signs in with"},
    {SETTING("row_values", SETTING_SWITCH, ConsoleUser, row_values), .help = "Whether the user sees keys and values"},
    {0},
};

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

const Setting console_settings[] = {
    {SETTING("listen", SETTING_TEXT, ConsoleSettings, listen), .fallback = "127.0.0.1:8470",
     .help = "Where `serve` listens"},
    {SETTING("url", SETTING_TEXT, ConsoleSettings, url), .check = check_url, .help = "Where alerts link to"},
    {SETTING("users", SETTING_CUSTOM, ConsoleSettings, users), .read = read_users, .members = user_settings,
     .help = "Who may use it"},
    {0},
};

void console_settings_finish(SettingsReader *reader, ConsoleSettings *console)
{
    console->base = "";
    if (!console->url)
        return;
    const size_t length = strlen(console->url) - (g_str_has_suffix(console->url, "/") ? 1 : 0);
    console->url = settings_keep(reader, g_strndup(console->url, length), g_free);
    console->base = strchrnul(strstr(console->url, "://") + strlen("://"), '/');
}
