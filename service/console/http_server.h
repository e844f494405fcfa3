/* The console's HTTP server: a thread for each connection. */
#pragma once

#include "service/config/config.h"

/* Serves until the process is asked to stop. */
MUST_CHECK bool http_server_run(const Config *config, const char *listen, GError **error);
