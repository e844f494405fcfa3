/* Calendar arithmetic without allocation, for the per-row path and for years that GDateTime does not reach. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400, MOMENT_PLACES = 12 };
#define PICOS_PER_SECOND INT64_C(1000000000000)
#define MOMENT_INFINITY INT64_MAX
#define MOMENT_MINUS_INFINITY INT64_MIN

/* Seconds since 1970-01-01 00:00, in UTC or in wall time, and a fraction in [0, PICOS_PER_SECOND). */
typedef struct {
    int64_t seconds;
    int64_t picos;
} Moment;

typedef enum { MOMENT_INVALID, MOMENT_DATE, MOMENT_ZONELESS, MOMENT_ZONED } MomentShape;

/* Reads ISO 8601, with T or a space; also "infinity" and a trailing " BC". A zoned time comes back in UTC. */
MomentShape moment_parse(const char *text, size_t length, Moment *moment);

/* Reads [-]H:MM[:SS[.fraction]], with any number of hours. */
bool moment_parse_time(const char *text, size_t length, Moment *moment);

Moment moment_from_micros(int64_t micros);
int64_t moment_days_from_civil(int64_t year, int32_t month, int32_t day);
int moment_compare(Moment a, Moment b);

static inline bool moment_is_finite(Moment moment)
{
    return moment.seconds != MOMENT_INFINITY && moment.seconds != MOMENT_MINUS_INFINITY;
}

void moment_append_date(GString *out, Moment moment);
void moment_append_time(GString *out, Moment moment);
void moment_append_timestamp(GString *out, Moment moment);
void moment_append_offset(GString *out, int32_t offset); /* +08:00 */

int32_t zone_offset_at(GTimeZone *zone, int64_t utc_seconds);

/*
 * Around a change of offset, a repeated wall time gives its earlier instant, and a skipped one is read with the offset
 * from before the change.
 */
int64_t zone_to_utc(GTimeZone *zone, int64_t wall_seconds);
