#include "alerting/console_links.h"

#include <glib.h>
#include <stdbool.h>

static char *link_below(const char *base, const char *collection, const char *name)
{
    g_autofree char *segment = g_uri_escape_string(name, NULL, false);
    return g_strjoin("/", base, collection, segment, NULL);
}

char *console_link_table(const char *base, const char *table)
{
    return link_below(base, "tables", table);
}

char *console_link_partition(const char *base, const char *table, const char *partition)
{
    g_autofree char *page = console_link_table(base, table);
    return link_below(page, "partitions", partition);
}

char *console_link_incident(const char *base, const char *id)
{
    return link_below(base, "incidents", id);
}
