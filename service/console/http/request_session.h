/* What the server lends to a request: a config, and a session on the history and Redis. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/console/http/history_pool.h"

/* The server fills in the first three. */
struct RequestLoans {
    ServedConfig *served;
    HistoryPool *pool;
    int socket;
    PoolLane lane;            /* that its sessions come from */
    ConfigGeneration *first;  /* which holds the request's `user` */
    ConfigGeneration *latest; /* which is its `config` */
    HistorySession *session;
    Signals *lone_signals; /* in place of a session, while the history is down */
};

/* For the server, before and after dispatch. The first sets `config`, and the second gives everything back. */
void request_begin_loans(ConsoleRequest *request, RequestLoans *loans);
void request_end_loans(ConsoleRequest *request, bool failed);

/* Sets `store` and `signals`. */
MUST_CHECK bool request_borrow_session(ConsoleRequest *request, GError **error);

/* The same for work that needs only Redis: if there is no session to be had, it sets only `signals`. */
MUST_CHECK bool request_borrow_signals(ConsoleRequest *request, GError **error);

/* Gives it back before the request ends. Does nothing if it has none. */
void request_return_session(ConsoleRequest *request, bool failed);

/*
 * Gives the session back, and sleeps. `config` may then be a newer one, so keep nothing that points into it.
 * Fails at once, with ERROR_INTERRUPTED, when the client leaves or the server stops.
 */
MUST_CHECK bool request_rest(ConsoleRequest *request, GTimeSpan span, GError **error);
