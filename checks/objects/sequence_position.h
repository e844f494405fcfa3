/* Where a sequence stands against the values that are in use. The arithmetic is exact, at any size. */
#pragma once

#include "checks/db/object_catalog.h"

typedef enum {
    SEQUENCE_AHEAD,
    SEQUENCE_BEHIND,
    SEQUENCE_MAY_BE_BEHIND, /* the values that the server may hold in memory begin behind, and end ahead */
    SEQUENCE_EXHAUSTED,     /* no free value is left for it, or none that its column can hold */
    SEQUENCE_UNKNOWN,       /* a number is missing, or is not a number */
} SequenceStanding;

typedef struct {
    SequenceStanding standing;
    char *next;    /* NULL if it is unknown */
    char *last;    /* the whole part of the value that it was held against; or NULL */
    char *restart; /* if it is or may be behind: a next value that is surely ahead */
} SequencePosition;

bool sequence_descends(const SequenceState *state);

/* `last` is the highest value in use, or the lowest if it descends; NULL for none. `type` is its column's, or NULL. */
SequencePosition sequence_position(const SequenceState *state, const char *last, const DbType *type);

/* The last value that it has given out: the furthest that this can be, or `at_least` the nearest. NULL if unknown. */
char *sequence_last_given(const SequenceState *state, bool at_least);

void sequence_position_clear(SequencePosition *position);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SequencePosition, sequence_position_clear)
