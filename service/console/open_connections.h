/* Keeps the server's connections to their number and their deadlines, by shutting sockets down. Thread-safe. */
#pragma once

#include "common/error.h"

/* Start with {.limit = …}. */
typedef struct {
    guint limit;
    guint admitted;
    GMutex mutex;
    GQueue all;
} OpenConnections;

typedef enum { CONNECTION_READING, CONNECTION_ANSWERING, CONNECTION_CUT } ConnectionPhase;

typedef struct {
    int socket;
    bool is_excess; /* it is past the limit, and gets only a refusal */

    /* Guarded by the mutex. */
    ConnectionPhase phase;
    int64_t since;
    int64_t deadline;
    GList link;
} OpenConnection;

/* It begins by reading. At the limit, it takes the place of the one that has longest failed to send a request. */
void open_connections_add(OpenConnections *connections, OpenConnection *connection, int socket);

/* Before its socket is closed. */
void open_connections_remove(OpenConnections *connections, OpenConnection *connection);

/* A whole request must come by a deadline, however it trickles, and so must a reply go. A handler has none. */
void open_connections_begin_reading(OpenConnections *connections, OpenConnection *connection);
void open_connections_begin_handling(OpenConnections *connections, OpenConnection *connection);
void open_connections_begin_sending(OpenConnections *connections, OpenConnection *connection, size_t bytes);

void open_connections_cut_overdue(OpenConnections *connections);
bool open_connections_any_answering(OpenConnections *connections);
