/* The console's HTTP server: a thread for each connection. */
#pragma once

#include "service/console/http/served_config.h"

/* Serves until the process is asked to stop. */
MUST_CHECK bool http_server_run(ServedConfig *served, const char *listen, GError **error);
