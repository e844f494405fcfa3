/* One request to the console. All that it points to lives until its response has been made. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"
#include "service/schedule/signals.h"

enum { MAX_PATH_ARGUMENTS = 2 };

typedef struct RequestLoans RequestLoans;

typedef struct {
    /* As it arrived. */
    const char *method;
    const char *path;    /* still percent-encoded */
    GHashTable *query;   /* from a name to a GPtrArray of its values, which ends with NULL; all UTF-8 */
    GHashTable *headers; /* from a name in lower case to its value */
    GString *body;
    const char *client_address; /* behind a declared proxy, the one that it gives */
    bool is_tls;                /* ours, or a declared proxy's */
    RequestLoans *loans;        /* see request_session.h */

    /* Set before a handler runs. */
    const Config *config;
    bool config_is_stale;                /* its files have changed, and are wrong */
    char *arguments[MAX_PATH_ARGUMENTS]; /* the decoded segments that stand for the route's {names} */
    const ConsoleUser *user;             /* NULL only on a route that is open to all */
    char *sign_in;                       /* the id in the cookie, if that is how the user is known; else NULL */
    GHashTable *form;                    /* like `query`: the fields of a POST to a route for browsers; else NULL */
    Language language;
    char *nonce;      /* that the content policy asks of each <style> and <script> */
    Store *store;     /* NULL on a route that is open to all */
    Signals *signals; /* or NULL */
} ConsoleRequest;

/* The last value of a query parameter, or NULL if it is absent or empty. */
const char *request_parameter(const ConsoleRequest *request, const char *name);

/* The same, for a field of `form`. */
const char *request_field(const ConsoleRequest *request, const char *name);

/* Sets `form` from the body. False if that is not a form in UTF-8. */
bool request_read_form(ConsoleRequest *request);

/* The path without the console's `base`, which a proxy may have taken off already. */
const char *request_path_below_base(const ConsoleRequest *request);

/* Whether its method is GET or HEAD. */
bool request_only_reads(const ConsoleRequest *request);

/* The first cookie of that name, or NULL. */
char *request_cookie(const ConsoleRequest *request, const char *name);

/* NULL if it is absent. `name` is in lower case. */
const char *request_header(const ConsoleRequest *request, const char *name);
