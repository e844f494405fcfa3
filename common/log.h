/* g_warning() and g_message() go to standard error, as safe text with no secret; g_info() only with --verbose. */
#pragma once

#include <stdbool.h>

void log_init(bool verbose);

/* Prints an error that ends the command. Each of its lines becomes a line. */
void log_error(const char *message);

/* Shows one line at the foot of a terminal until the next message or call; NULL takes it away. */
void log_status(const char *text);
