/* Durations, sizes and times as people write them. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* "500ms", "90s", "1h30m", "3d", "2w"; "0" alone needs no unit. At most 100 years. */
MUST_CHECK bool duration_parse(const char *text, GTimeSpan *span, GError **error);

/* For people: "0.4 s", "12 min", "3 h 20 min", "2 days". */
char *duration_text(GTimeSpan span);

/* "65536", "512KB", "256M", "1GiB": powers of 1,024. */
MUST_CHECK bool size_parse(const char *text, uint64_t *bytes, GError **error);

/* ISO 8601, read in `zone` if it states no offset, or Unix seconds or milliseconds. Gives Unix microseconds. */
MUST_CHECK bool instant_parse(const char *text, GTimeZone *zone, int64_t *micros, GError **error);

/* 2026-12-24T16:30:00.000000Z */
char *instant_text(int64_t micros);

/* For people: 2026-12-25 00:30:00, on the zone's clock. */
char *instant_local_text(int64_t micros, GTimeZone *zone);
