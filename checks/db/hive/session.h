/* The state of one HiveServer2 session, which the driver and the dialects share. */
#pragma once

#include "checks/db/hive/transport.h"

typedef struct {
    HiveTransport transport;
    GString *handle; /* an encoded TSessionHandle; NULL until the session is open */
    char *database;
    GHashTable *settings; /* the URL's own */
    bool zoneless;        /* Spark's timestamps hold wall-clock times, as though in UTC */
} HiveSession;
