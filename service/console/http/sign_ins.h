/* Who has signed in to this process. A browser holds only a random id, in a cookie. Thread-safe. */
#pragma once

#include "service/config/console_settings.h"

#define SIGN_IN_COOKIE "odsrecon_session"
#define SIGN_IN_LIFE (12 * G_TIME_SPAN_HOUR)
enum { MAX_SIGN_INS_OF_USER = 100 };

/* Returns its id. Past the limit, the same user's oldest sign-in ends. */
char *sign_in_begin(const ConsoleUser *user, int64_t now);

/* The user as `console` has it now. NULL if the sign-in has ended, or the user no longer has that name and token. */
const ConsoleUser *sign_in_user(const ConsoleSettings *console, const char *id, int64_t now);

void sign_in_end(const char *id);

/* What each form of that sign-in must send back. The id cannot be worked out from it. */
char *sign_in_form_token(const char *id);
