#include "service/alerts/withdrawal.h"

#include "common/clock.h"
#include "service/alerts/announce.h"

bool alerts_withdraw(const Config *config, Store *store, const char *table, const char *partition, GError **error)
{
    const Announcer announcer = {.channels = config->channels, .store = store, .now = clock_now()};
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_DATA, table, partition, &incident, error))
        return false;
    if (!incident)
        return true;
    return announce_closing(&announcer, incident, NULL, "odsrecon, whose clock had run ahead", error);
}
