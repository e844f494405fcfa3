/* The main thread of `serve`, which does all that no request asks for. */
#pragma once

#include "service/console/config_reload.h"

/* Serves until the process is asked to stop. `tick_options` are those of each `tick`, or NULL for no ticks. */
MUST_CHECK bool serve_loop_run(ConfigReload *reload, char *const *tick_options, GError **error);
