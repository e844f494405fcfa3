#include "service/console/open_connections.h"

#include <sys/socket.h>

#define READING_TIME (10 * G_TIME_SPAN_SECOND)
#define READING_TIME_WHEN_FULL G_TIME_SPAN_SECOND
#define MIN_SENDING_TIME (10 * G_TIME_SPAN_SECOND)
#define MAX_SENDING_TIME (10 * G_TIME_SPAN_MINUTE)

enum { SLOWEST_BYTES_PER_SECOND = 16 << 10 };

static bool is_admitted(const OpenConnection *connection)
{
    return !connection->is_excess && connection->phase != CONNECTION_CUT;
}

static void cut(OpenConnections *connections, OpenConnection *connection)
{
    connections->admitted -= is_admitted(connection);
    connection->phase = CONNECTION_CUT;
    shutdown(connection->socket, SHUT_RDWR);
}

static void cut_longest_reading(OpenConnections *connections)
{
    OpenConnection *longest = NULL;
    int64_t since = g_get_monotonic_time() - READING_TIME_WHEN_FULL;
    for (const GList *link = connections->all.head; link; link = link->next) {
        OpenConnection *connection = link->data;
        if (is_admitted(connection) && connection->phase == CONNECTION_READING && connection->since < since) {
            longest = connection;
            since = connection->since;
        }
    }
    if (longest)
        cut(connections, longest);
}

void open_connections_add(OpenConnections *connections, OpenConnection *connection, int socket)
{
    const int64_t now = g_get_monotonic_time();
    g_mutex_lock(&connections->mutex);
    if (connections->admitted >= connections->limit)
        cut_longest_reading(connections);
    const bool is_excess = connections->admitted >= connections->limit;
    *connection = (OpenConnection){.socket = socket,
                                   .is_excess = is_excess,
                                   .phase = CONNECTION_READING,
                                   .since = now,
                                   .deadline = now + (is_excess ? READING_TIME_WHEN_FULL : READING_TIME),
                                   .link.data = connection};
    connections->admitted += is_admitted(connection);
    g_queue_push_tail_link(&connections->all, &connection->link);
    g_mutex_unlock(&connections->mutex);
}

void open_connections_remove(OpenConnections *connections, OpenConnection *connection)
{
    g_mutex_lock(&connections->mutex);
    connections->admitted -= is_admitted(connection);
    g_queue_unlink(&connections->all, &connection->link);
    g_mutex_unlock(&connections->mutex);
}

/* An `allowance` of 0 sets no deadline. */
static void begin(OpenConnections *connections, OpenConnection *connection, ConnectionPhase phase, GTimeSpan allowance)
{
    g_mutex_lock(&connections->mutex);
    if (connection->phase != CONNECTION_CUT)
        connection->phase = phase;
    connection->since = g_get_monotonic_time();
    connection->deadline = allowance ? connection->since + allowance : G_MAXINT64;
    g_mutex_unlock(&connections->mutex);
}

void open_connections_begin_reading(OpenConnections *connections, OpenConnection *connection)
{
    begin(connections, connection, CONNECTION_READING, READING_TIME);
}

void open_connections_begin_handling(OpenConnections *connections, OpenConnection *connection)
{
    begin(connections, connection, CONNECTION_ANSWERING, 0);
}

void open_connections_begin_sending(OpenConnections *connections, OpenConnection *connection, size_t bytes)
{
    const GTimeSpan more = (GTimeSpan)(bytes / SLOWEST_BYTES_PER_SECOND) * G_TIME_SPAN_SECOND;
    begin(connections, connection, CONNECTION_ANSWERING, MIN(MIN_SENDING_TIME + more, MAX_SENDING_TIME));
}

void open_connections_cut_overdue(OpenConnections *connections)
{
    const int64_t now = g_get_monotonic_time();
    g_mutex_lock(&connections->mutex);
    for (const GList *link = connections->all.head; link; link = link->next) {
        OpenConnection *connection = link->data;
        if (connection->phase != CONNECTION_CUT && connection->deadline < now)
            cut(connections, connection);
    }
    g_mutex_unlock(&connections->mutex);
}

bool open_connections_any_answering(OpenConnections *connections)
{
    bool found = false;
    g_mutex_lock(&connections->mutex);
    for (const GList *link = connections->all.head; link && !found; link = link->next)
        found = ((const OpenConnection *)link->data)->phase == CONNECTION_ANSWERING;
    g_mutex_unlock(&connections->mutex);
    return found;
}
