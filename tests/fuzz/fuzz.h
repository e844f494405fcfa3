/* What the fuzz targets share. */
#pragma once

#include "common/error.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL, in a block of just that size, so that reading past it shows. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_strndup((const char *)data, strnlen((const char *)data, size));
}

/* A reader fails exactly when it says why. Returns `ok`. */
static inline bool fuzz_outcome(bool ok, GError **error)
{
    g_assert(ok == (*error == NULL));
    g_clear_error(error);
    return ok;
}

/* One whose clocks change. */
static inline GTimeZone *fuzz_zone(void)
{
    static GTimeZone *zone;
    if (zone == NULL)
        zone = g_time_zone_new_identifier("America/New_York");
    return zone;
}
