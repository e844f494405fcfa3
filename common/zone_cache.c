#include "common/zone_cache.h"

/* GLib searches a zone's transitions one by one. Spans of about three days that hold none are remembered. */
enum { SPAN_BITS = 18, SPANS = 4096 };

typedef struct {
    int32_t span;
    int32_t offset;
    bool known;
    bool steady;
} OffsetSpan;

struct ZoneCache {
    GTimeZone *zone;
    OffsetSpan spans[SPANS];
};

ZoneCache *zone_cache_new(GTimeZone *zone)
{
    ZoneCache *cache = g_new0(ZoneCache, 1);
    cache->zone = zone;
    return cache;
}

void zone_cache_free(ZoneCache *cache)
{
    g_free(cache);
}

static const OffsetSpan *span_at(ZoneCache *cache, int64_t seconds)
{
    const int64_t number = seconds >> SPAN_BITS;
    OffsetSpan *span = &cache->spans[(uint64_t)number % SPANS];
    if (!span->known || span->span != number) {
        const int64_t start = number * (1 << SPAN_BITS) - SECONDS_PER_DAY;
        const int64_t end = start + (1 << SPAN_BITS) + 2 * SECONDS_PER_DAY;
        const int interval = g_time_zone_find_interval(cache->zone, G_TIME_TYPE_UNIVERSAL, start);
        *span = (OffsetSpan){.span = (int32_t)number,
                             .offset = g_time_zone_get_offset(cache->zone, interval),
                             .known = true,
                             .steady = interval == g_time_zone_find_interval(cache->zone, G_TIME_TYPE_UNIVERSAL, end)};
    }
    return span;
}

int64_t zone_cache_to_utc(ZoneCache *cache, int64_t wall_seconds)
{
    const OffsetSpan *span = span_at(cache, wall_seconds);
    return span->steady ? wall_seconds - span->offset : zone_to_utc(cache->zone, wall_seconds);
}

int64_t zone_cache_to_wall(ZoneCache *cache, int64_t utc_seconds)
{
    const OffsetSpan *span = span_at(cache, utc_seconds);
    return utc_seconds + (span->steady ? span->offset : zone_offset_at(cache->zone, utc_seconds));
}
