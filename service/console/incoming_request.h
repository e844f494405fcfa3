/* A request while it arrives: its limits, and its path, query and headers as a ConsoleRequest has them. */
#pragma once

#include "service/console/http/console_response.h"

#include <microhttpd.h>

enum { MAX_URL_BYTES = 8 << 10, MAX_HEADER_BYTES = 16 << 10, MAX_BODY_BYTES = 64 << 10 };

/* Start with {0}. */
typedef struct {
    size_t url_length;
    GHashTable *query;
    GHashTable *headers;
    GString *body;
    HttpStatus refusal; /* 0 if there is none */
    GError *reason;
} IncomingRequest;

/* Once the headers have come. Either call may set `refusal`. */
void incoming_request_begin(IncomingRequest *incoming, struct MHD_Connection *connection, const char *path);
void incoming_request_add_body(IncomingRequest *incoming, const char *data, size_t length);

/* Leaves it as {0}. */
void incoming_request_clear(IncomingRequest *incoming);
