#include "service/config/config_path.h"

char *config_path_for_commands(const Config *config)
{
    g_autofree char *path = g_canonicalize_filename(config->path, NULL);
    return g_str_equal(path, DEFAULT_CONFIG_PATH) ? NULL : g_steal_pointer(&path);
}
