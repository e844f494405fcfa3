/* Sends g_warning() and g_message(), and with --verbose g_info(), to standard error, with secrets removed. */
#pragma once

#include <stdbool.h>

void log_init(bool verbose);

/* Prints an error that ends the command. The message may have several lines. */
void log_error(const char *message);

/* Shows a status line at the bottom of the terminal, until the next message or call. NULL removes it. */
void log_status(const char *text);
