#include "checks/db/cluster/session_settings.h"

#include <string.h>

GHashTable *url_session_settings(const Url *url, GError **error)
{
    g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const char *text = url_option(url, "session");
    g_auto(GStrv) pairs = g_strsplit(text ? text : "", ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        size_t length = strspn(*pair, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
        if (length == 0 || (*pair)[length] != '=') {
            error_set(error, ERROR_USAGE, "the URL's option session has '%s'; write name=value,name=value", *pair);
            return NULL;
        }
        g_hash_table_insert(settings, g_strndup(*pair, length), g_strdup(*pair + length + 1));
    }
    return g_steal_pointer(&settings);
}
