/*
 * The process's count of wrong tokens, by client. Thread-safe.
 *
 * A client that has sent MAX_WRONG_TOKENS different ones in a minute is guessing: for the rest of that minute every
 * token from it is refused alike. One that repeats a single wrong token is only misconfigured, and learns nothing by
 * it, so that token alone is limited, and others at its address go on.
 */
#pragma once

#include "service/console/http/fingerprint.h"

#include <glib.h>

enum { MAX_WRONG_TOKENS = 10, MAX_COUNTED_CLIENTS = 10000 };
#define TOKEN_LIMIT_PERIOD G_TIME_SPAN_MINUTE

typedef struct {
    GTimeSpan wait; /* how long it will be refused for; 0 if it is not limited */
    bool is_first;  /* of this client's refusals in this period */
} TokenLimit;

/* Counts one use of a token. `now` is monotonic. An IPv6 address counts as its /64, which one host may own. */
TokenLimit token_limit_count(const char *address, Fingerprint token, bool is_right, int64_t now);
