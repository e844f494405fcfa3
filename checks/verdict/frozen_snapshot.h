/* Telling a snapshot that has stopped changing from one that does not change every day. */
#pragma once

#include "checks/verdict/calendar.h"

enum { DIGEST_DAYS_BACK = 5 * DAYS_IN_WEEK };

/* The texts are borrowed. */
typedef struct {
    const char *digest; /* NULL if that day has none */
    const char *layout; /* only digests of one layout can be compared */
    int64_t read_at;    /* when the source was read, in Unix microseconds */
} DayDigest;

typedef struct {
    Partition partition;
    DayDigest days[DIGEST_DAYS_BACK + 1]; /* by days before the partition; [0] is its own */
} DigestHistory;

typedef struct {
    int days;            /* since it last changed */
    bool rests_weekends; /* it used to change on working days, not on every day */
} Freeze;

/* If so, the partition is not frozen, whatever the earlier days hold. */
bool snapshot_changed_since_yesterday(const DigestHistory *history);

/* `*freeze` is valid only if it is frozen. */
bool snapshot_is_frozen(const DigestHistory *history, Freeze *freeze);
