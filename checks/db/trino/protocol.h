/* Runs a statement through Trino's HTTP client protocol. */
#pragma once

#include "checks/db/cluster/client.h"

#include <jansson.h>

/* Receives each page of a statement's result. Returning false, with `error` set, cancels the statement. */
typedef bool (*PageSink)(void *context, const json_t *page, GError **error);

/* True only if the server said that the statement finished. */
MUST_CHECK bool trino_run(ClusterClient *client, const GString *statement, PageSink sink, void *context,
                          GError **error);
