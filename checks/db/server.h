/*
 * The sessions of all connections that lead to one host and port. A connection has at most its max_connections. The
 * server has at most the two largest of those added up, idle ones included: what a source and a target on it may use
 * together. Thread-safe.
 */
#pragma once

#include "checks/db/db.h"

/* The server that `spec` leads to. The address of `spec` stands for its connection from now on. */
DbServer *db_server_join(const ConnectionSpec *spec);

/* Closes the connection's idle sessions. It must have none in use. */
void db_server_leave(DbServer *server, const ConnectionSpec *spec);

/*
 * Reserves a place for one session, in order of arrival. `*idle` is a session to reuse, or NULL if the caller is to
 * open one. False on an interrupt, or, with no error, if `wait` is false and no place is free.
 */
MUST_CHECK bool db_server_reserve(DbServer *server, const ConnectionSpec *spec, bool wait, Db **idle, GError **error);

/* Gives the place back, on the thread that reserved it. `idle` is kept for reuse; it may be NULL. */
void db_server_release(DbServer *server, const ConnectionSpec *spec, Db *idle);

void db_server_close_idle(DbServer *server, const ConnectionSpec *spec);

/* For Driver.server_address. NULL or empty parts take their defaults, and all names of this machine are one. */
char *db_server_address(const char *host, const char *port, int32_t default_port);

/* The same for a URL, whose `host` and `port` options win. NULL if it is malformed. */
char *db_server_address_of_url(const char *url, int32_t default_port);
