/* The hosts that still see each open outage. Closing an incident deletes its rows. */
#pragma once

#include "service/history/store.h"

typedef struct {
    char *incident;
    char *host;
    int64_t failed_at; /* when it last met the failure */
} OutageHost;

/* An array of OutageHost, for all open outages: there are few. */
GPtrArray *outage_hosts_list(Store *store, GError **error);

MUST_CHECK bool outage_host_save(Store *store, const char *incident, const char *host, int64_t failed_at,
                                 GError **error);
MUST_CHECK bool outage_host_delete(Store *store, const char *incident, const char *host, GError **error);
