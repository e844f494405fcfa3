#include "checks/values/zone_cache.h"

/* GLib searches a zone's transitions one by one. Spans of about three days that hold none are remembered. */
enum { SPAN_BITS = 18, SPANS = 4096 };

typedef struct {
    int32_t span;
    int32_t offset;
    bool known;
    bool steady;
} Span;

struct Clock {
    GTimeZone *zone;
    Span spans[SPANS];
};

Clock *clock_new(GTimeZone *zone)
{
    Clock *clock = g_new0(Clock, 1);
    clock->zone = zone;
    return clock;
}

void clock_free(Clock *clock)
{
    g_free(clock);
}

static const Span *span_at(Clock *clock, int64_t seconds)
{
    const int64_t number = seconds >> SPAN_BITS;
    Span *span = &clock->spans[(uint64_t)number % SPANS];
    if (!span->known || span->span != number) {
        const int64_t start = number * (1 << SPAN_BITS) - SECONDS_PER_DAY;
        const int64_t end = start + (1 << SPAN_BITS) + 2 * SECONDS_PER_DAY;
        const int interval = g_time_zone_find_interval(clock->zone, G_TIME_TYPE_UNIVERSAL, start);
        *span = (Span){(int32_t)number, g_time_zone_get_offset(clock->zone, interval), true,
                       interval == g_time_zone_find_interval(clock->zone, G_TIME_TYPE_UNIVERSAL, end)};
    }
    return span;
}

int64_t clock_to_utc(Clock *clock, int64_t wall_seconds)
{
    const Span *span = span_at(clock, wall_seconds);
    return span->steady ? wall_seconds - span->offset : zone_to_utc(clock->zone, wall_seconds);
}

int64_t clock_to_wall(Clock *clock, int64_t utc_seconds)
{
    const Span *span = span_at(clock, utc_seconds);
    return utc_seconds + (span->steady ? span->offset : zone_offset_at(clock->zone, utc_seconds));
}
