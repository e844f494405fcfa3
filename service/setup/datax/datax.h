/* Proposes a config from a folder of DataX jobs. */
#pragma once

#include "checks/db/db.h"
#include "checks/model/spec.h"

typedef struct {
    const char *folder;
    char *const *parameters; /* NAME=VALUE; may be NULL */
    const char *warehouse;   /* the URL that reads the tables under HDFS paths; may be NULL */

    /* Each side's zone and the settings that were typed, which hold for all of its connections. No name or URL. */
    ConnectionSpec side[SIDES];
    const char *passwords[SIDES]; /* as they were typed, or NULL */
} DataxRequest;

/* The text of the config. `unused` gets "FILE: why" for each job that has no entry, also if it fails. */
char *datax_propose_config(const DataxRequest *request, GPtrArray *unused, GError **error);
