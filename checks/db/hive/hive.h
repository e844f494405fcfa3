/* What the files of the HiveServer2 driver, and of its dialects for Spark and Hive, share. */
#pragma once

#include "checks/db/hive/results.h"
#include "checks/db/hive/transport.h"

extern const Dialect dialect_spark;
extern const Dialect dialect_hive;
extern const ChecksumSql spark_checksums;
extern const ChecksumSql hive_checksums;

typedef struct {
    HiveTransport transport;
    GString *handle; /* an encoded TSessionHandle; NULL until the session is open */
    char *database;
    GHashTable *settings; /* the URL's own */
    bool zoneless;        /* Spark's timestamps hold wall-clock times, as though in UTC */
} HiveSession;
