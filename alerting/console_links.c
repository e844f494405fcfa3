#include "alerting/console_links.h"

#include "common/names.h"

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

char *console_link_incidents(const char *base)
{
    return base ? g_strconcat(base, "/incidents", NULL) : NULL;
}

char *console_link_result(const char *base, const TableResult *result)
{
    if (!base)
        return NULL;
    return result->partition ? console_link_partition(base, result->table, result->partition)
                             : console_link_table(base, result->table);
}

char *console_link_alert(const char *base, const Alert *alert)
{
    if (!base)
        return NULL;
    const TableResult *result = alert_result(alert);
    const bool has_partition = result && result->partition && !name_is_glob(result->table);
    if (alert->incident && !has_partition)
        return console_link_incident(base, alert->incident);
    return result ? console_link_result(base, result) : g_strconcat(base, "/", NULL);
}
