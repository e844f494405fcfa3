/* The socket that the console listens on, and how many connections the process can hold. */
#pragma once

#include "common/error.h"

/* Connections past the limit that may be open at once, in order to be refused. */
enum { EXCESS_CONNECTIONS = 64 };

/* A descriptor, or -1. `*bound` gets HOST:PORT, with the port that was chosen if `listen` has 0. */
int listening_socket_open(const char *listen, char **bound, GError **error);

/* Raises the limit on open files as far as the connections need. If it cannot, warns, and gives fewer. */
guint listening_socket_connection_limit(void);
