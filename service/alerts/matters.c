#include "service/alerts/matters.h"

#include "alerting/grouping.h"
#include "alerting/recurrence.h"
#include "service/history/matter_queries.h"

/* Syncs that miss their deadlines within this long of each other are late together. */
#define LATE_TOGETHER (10 * G_TIME_SPAN_MINUTE)

bool matter_join_recurring(const Announcer *announcer, Incident *incident, const TableResult *result, GError **error)
{
    incident_set_matter(incident, NULL, NULL);
    if (!incident->partition)
        return true;
    g_autoptr(GPtrArray) matters = matters_next_to(announcer->store, incident, error);
    for (guint i = 0; matters && i < matters->len; i++) {
        const OpenMatter *matter = matters->pdata[i];
        if (g_str_equal(matter->key, incident->id) || !result_recurs(incident->problem, matter->told, result))
            continue;
        incident_set_matter(incident, matter->key, matter->since);
        if (matter->acknowledged_at)
            incident_acknowledge(incident, matter->acknowledged_by, matter->acknowledged_at);
        break;
    }
    return matters != NULL;
}

bool matter_join_late(const Announcer *announcer, const GPtrArray *late, GError **error)
{
    g_autofree char *key = NULL;
    if (late->len > 0 && !matters_find_late(announcer->store, announcer->now - LATE_TOGETHER, &key, error))
        return false;
    if (!key && late->len >= MANY_LATE_SYNCS)
        key = g_uuid_string_random();
    for (guint i = 0; key && i < late->len; i++)
        incident_set_matter(late->pdata[i], key, NULL);
    return true;
}
