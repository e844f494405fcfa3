/* One process-wide request to stop. Running queries are cancelled and end with ERROR_INTERRUPTED. */
#pragma once

#include "common/error.h"

/* Safe in a signal handler. */
void interrupt_request(void);
bool interrupt_requested(void);

/* Sleeps, but fails as soon as a stop is requested. A span of 0 only checks for that. */
MUST_CHECK bool interrupt_sleep(GTimeSpan span, GError **error);
