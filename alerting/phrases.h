/* The words of messages, in each language. */
#pragma once

#include "alerting/channel.h"

typedef enum {
    SAY_CRITICAL,
    SAY_WARNING,
    SAY_RECOVERED,
    SAY_CLOSED,
    SAY_EXPIRED,
    SAY_DOWNGRADED,
    SAY_REROUTED,
    SAY_WORSE,
    SAY_WAS_CRITICAL,
    SAY_UPDATE,
    SAY_STILL,
    SAY_DIFFERS,
    SAY_SUSPECT,
    SAY_NOT_CHECKED,
    SAY_SYNC_FAILED,
    SAY_SYNC_LATE,
    SAY_DATABASE_DOWN,
    SAY_SIGNALS_DOWN,
    SAY_CHANNEL_DOWN,
    SAY_TABLE_GOOD,
    SAY_TABLE_NEARLY_GOOD,
    SAY_TABLES_LISTED,
    SAY_DATABASE_UP,
    SAY_SIGNALS_UP,
    SAY_CHANNEL_UP,
    SAY_ROWS,
    SAY_SIDES,
    SAY_SAMPLE,
    SAY_MISSING,
    SAY_EXTRA,
    SAY_CHANGED,
    SAY_AT_LEAST,
    SAY_COLUMNS,
    SAY_FINDING,
    SAY_ERROR,
    SAY_DETAIL,
    SAY_CAUSE,
    SAY_ADVICE,
    SAY_SINCE,
    SAY_HELD_UP,
    SAY_OWNER,
    SAY_NEXT,
    SAY_ACKNOWLEDGE,
    SAY_COUNT_CRITICAL,
    SAY_COUNT_WARNING,
    SAY_COUNT_RECOVERED,
    SAY_COUNT_STOOD_DOWN,
    SAY_MORE,
    SAY_ALL_OF_THEM,
    SAY_MINUTES,
    SAY_HOURS,
    SAY_DAYS,
    SAY_TEST,
    SAY_TEST_BODY,
    SAY_COMMA,
    PHRASES,
} Phrase;

/* Appends the phrase, with $1 and $2 replaced. */
void phrase_append(GString *out, Language language, Phrase phrase, const char *first, const char *second);
char *phrase_text(Language language, Phrase phrase, const char *first, const char *second);

/* A cause's code in a few words; the code itself if it is not known. */
const char *phrase_cause(Language language, const char *code);

/* What to do about a cause. The checks give their own advice in English only. */
const char *phrase_advice(Language language, const Cause *cause);
