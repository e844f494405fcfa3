/* Who sent a request, and whether it was encrypted on its way. Only a declared proxy's word is taken for either. */
#pragma once

#include "service/console/http/console_request.h"

#include <gio/gio.h>

typedef struct {
    char *address; /* free it */
    bool is_tls;
    bool is_exposed; /* it crossed a network in the clear */
} ClientOrigin;

/* The request has its `config` and `headers`. `peer` is the other end of its connection. */
ClientOrigin client_origin(const ConsoleRequest *request, GInetAddress *peer, bool has_own_tls);
