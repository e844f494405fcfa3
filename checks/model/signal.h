/* What a sync job says, and its text in Redis. */
#pragma once

#include "common/error.h"

#include <stdint.h>

enum { SIGNAL_MAX_BYTES = 4096, SYNC_ID_SIZE = 40, SIGNAL_PROBLEM_SIZE = 200 };

typedef enum { SIGNAL_NONE, SIGNAL_RUNNING, SIGNAL_FAILED, SIGNAL_SUCCESS, SIGNAL_INVALID } SignalStatus;

typedef struct {
    SignalStatus status;
    char sync_id[SYNC_ID_SIZE]; /* empty before first sight; for an invalid signal, a digest of its text */
    int64_t rows;               /* or COUNT_UNKNOWN */
    int64_t as_of;              /* Unix microseconds, or 0 */
    int64_t seen_at;
    bool quiet;                        /* a backfill, whose result alerts nobody */
    bool settled;                      /* the history has all that follows from it */
    char problem[SIGNAL_PROBLEM_SIZE]; /* why it is invalid */
} Signal;

Signal signal_none(void);

/* Any bytes give a signal. A time with no offset is read in `zone`. */
Signal signal_parse(const char *text, size_t length, GTimeZone *zone);

/* Gives it a new sync id, and `as_of` now if it has none. */
void signal_stamp(Signal *signal);

/* As JSON, with any other members that `earlier_text`, which may be NULL, has. */
char *signal_format(const Signal *signal, const char *earlier_text);

const char *signal_status_name(SignalStatus status);

/* NULL if there is no signal. */
const char *signal_sync_id(const Signal *signal);
