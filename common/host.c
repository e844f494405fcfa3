#include "common/host.h"

#include <glib.h>

char *host_name(void)
{
    const char *name = g_getenv("ODSRECON_HOST");
    return g_utf8_make_valid(name && *name ? name : g_get_host_name(), -1);
}
