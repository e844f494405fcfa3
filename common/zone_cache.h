/* A time zone's conversions, quick enough for every row. For one thread. */
#pragma once

#include "common/moment.h"

typedef struct ZoneCache ZoneCache;

ZoneCache *zone_cache_new(GTimeZone *zone);
void zone_cache_free(ZoneCache *cache);

/* As zone_to_utc(). */
int64_t zone_cache_to_utc(ZoneCache *cache, int64_t wall_seconds);
int64_t zone_cache_to_wall(ZoneCache *cache, int64_t utc_seconds);
