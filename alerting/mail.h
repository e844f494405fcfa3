/* The text of a mail, as RFC 5322 has it. */
#pragma once

#include "alerting/compose.h"

/* The address in "a@example.com" or "Ann <a@example.com>"; NULL if the text is neither. */
char *mail_address(const char *mailbox);

/* Headers and body, in short ASCII lines that end with CRLF. */
char *mail_write(const Channel *channel, const Message *message, const ComposedText *composed);
