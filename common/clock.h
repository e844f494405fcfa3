/* The service's one clock. ODSRECON_NOW sets where it starts, to play a day in the past. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Reads ODSRECON_NOW. Call it once, before any thread starts. */
MUST_CHECK bool clock_init(GError **error);

/* Unix microseconds. */
int64_t clock_now(void);
