#include "service/config/connections.h"

#include "common/names.h"

#include <string.h>

#define CONNECTION(name, type) SETTING(#name, type, ConnectionSpec, name)

const Setting connection_settings[] = {
    {CONNECTION(url, SETTING_TEXT), .required = true, .check = db_check_url, .help = "Where the database is"},
    {CONNECTION(password, SETTING_TEXT), .secret = true, .flag = true,
     .help = "The password, as ${NAME} or ${file:PATH}"},
    {CONNECTION(token, SETTING_TEXT), .secret = true, .flag = true,
     .help = "A bearer token for Trino or Hive, likewise"},
    {CONNECTION(keytab, SETTING_TEXT), .flag = true, .help = "Kerberos keys for Hive, in place of the ticket cache"},
    {CONNECTION(ca_file, SETTING_TEXT), .flag = true, .help = "Certificates to trust in place of the system's"},
    {CONNECTION(dialect, SETTING_TEXT), .flag = true, .help = "The SQL to speak, such as generic"},
    {CONNECTION(timezone, SETTING_ZONE), .flag = true, .help = "The zone of timestamps that have none"},
    {CONNECTION(method, SETTING_CHOICE), CHOICES("auto", "stream", "pushdown"), .flag = true,
     .help = "Where this side's rows are hashed, if the table's method is auto"},
    {CONNECTION(max_connections, SETTING_INT32), .min = 1, .max = 256, .flag = true, .help = "Sessions open at once"},
    {CONNECTION(connect_timeout, SETTING_DURATION), .min = G_TIME_SPAN_SECOND, .max = G_TIME_SPAN_HOUR, .flag = true,
     .help = "How long to wait for a session"},
    {CONNECTION(query_timeout, SETTING_DURATION), .min = 100 * G_TIME_SPAN_MILLISECOND, .max = 7 * G_TIME_SPAN_DAY,
     .flag = true, .help = "How long one query may run"},
    {CONNECTION(max_rows_per_second, SETTING_INT64), .flag = true, .help = "Rest between slices to keep to this rate"},
    {CONNECTION(max_active_queries, SETTING_INT32), .flag = true,
     .help = "Pause while the server runs more statements than this"},
    {CONNECTION(max_pause, SETTING_DURATION), .flag = true, .help = "Give up after pausing this long"},
    {CONNECTION(allow_row_security, SETTING_SWITCH), .flag = true,
     .help = "Read only the rows that row-level security shows"},
    {0},
};

bool connection_is_named(const char *pattern, const char *name)
{
    return name_is_glob(pattern) ? name_matches(pattern, name) : strcmp(pattern, name) == 0;
}

void connections_read(Config *config)
{
    SettingsReader *reader = config->reader;
    const config_setting_t *node = config->nodes.connections;
    if (!config_setting_is_group(node)) {
        settings_problem(reader, node, "this must be a group, such as { shop = { url = \"…\"; }; }");
        return;
    }
    for (int i = 0; i < config_setting_length(node); i++) {
        const config_setting_t *member = config_setting_get_elem(node, (unsigned)i);
        guint known = settings_problems(reader)->len;
        ConnectionSpec *spec = settings_keep(reader, g_new(ConnectionSpec, 1), g_free);
        *spec = connection_spec_default(config_setting_name(member), "", config->timezone);
        settings_read(reader, member, connection_settings, spec);
        g_autoptr(GPtrArray) mistakes = settings_take_problems(reader, known);
        config_add_mistakes(config, mistakes);
        if (mistakes->len == 0)
            g_ptr_array_add(config->connections, db_pool_new(spec));
        else
            g_hash_table_insert(config->broken_connections, config_setting_name(member), g_steal_pointer(&mistakes));
    }
}

bool connections_from_urls(char *const urls[SIDES], ConnectionSpec specs[SIDES], GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        if (!db_check_url(urls[side], error))
            return FAIL_WITHIN(error, "the %s URL: ", side_name(side));
        specs[side] = connection_spec_default(side_name(side), urls[side], NULL);
    }
    return true;
}
