#include "service/alerts/withdrawal.h"

#include "service/alerts/announce.h"

bool alerts_withdraw(const Config *config, Store *store, const char *table, const char *partition, GError **error)
{
    const Announcer announcer = announcer_new(config, store);
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_DATA, table, partition, &incident, error))
        return false;
    const bool opened_by_wrong_clock = incident && incident->opened_at > announcer.now + MAX_CLOCK_SKEW;
    if (!opened_by_wrong_clock)
        return true;
    const IncidentEnd end = {.resolution = RESOLUTION_CLOSED, .person = "odsrecon, whose clock had run ahead"};
    return announce_end(&announcer, incident, end, error);
}
