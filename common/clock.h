/* The service's wall clock. ODSRECON_NOW sets the time at which it starts, to replay a past day. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Reads ODSRECON_NOW. Call it once, before any thread starts. */
MUST_CHECK bool clock_init(GError **error);

/* Unix microseconds. */
int64_t clock_now(void);
