/* A server's own error messages, which may quote a row's value. That must not reach an alert. */
#pragma once

#include <stddef.h>

/*
 * How much of a message with this SQLSTATE may be shown. A data exception is cut where its value begins, at the first
 * of `quotes`.
 */
size_t server_message_shown_length(const char *state, const char *message, const char *quotes);
