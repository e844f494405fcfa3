/* What a handler answers. Nothing is sent until it has returned, so a late failure never looks like a whole reply. */
#pragma once

#include "service/console/http/console_request.h"

#include <jansson.h>
#include <stdio.h>

typedef enum {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_URL_TOO_LONG = 414,
    HTTP_TOO_EARLY = 425,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_HEADERS_TOO_LARGE = 431,
    HTTP_UNAVAILABLE = 503,
} HttpStatus;

/* Start with {0}. */
typedef struct {
    HttpStatus status;
    const char *content_type;
    GPtrArray *headers; /* names and values in turn; or NULL */
    FILE *stream;       /* of the body, until response_finish() */
    json_t *document;   /* of response_json(), until response_finish() writes it */
    size_t length;
    GByteArray *bytes; /* the body, unless it is in `file` */
    bool in_file;      /* a large body moves to a nameless file by itself */
    int file;
    int write_failure;     /* an errno of that file */
    const char *spill_dir; /* where it is made; NULL: $TMPDIR */
} ConsoleResponse;

/* A failure is shown as JSON or as a page, whichever the route gives. Its status is 503 unless REFUSE set another. */
typedef bool (*ConsoleHandler)(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* Both evaluate to false. REFUSE sets the error as well as the status. */
#define REFUSE_WITH(response, code) ((response)->status = (code), false)
#define REFUSE(response, code, error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), REFUSE_WITH(response, code))

/* Drops any earlier body, and returns where to write the new one. */
FILE *response_begin(ConsoleResponse *response, HttpStatus status, const char *content_type);

/* Takes the reference. The document must not be shared, since what the user may not see is then taken out of it. */
void response_json(ConsoleResponse *response, HttpStatus status, json_t *document);

void response_add_header(ConsoleResponse *response, const char *name, const char *value);

/* 303. The address is a path of the console, with its `base`. */
void response_redirect(ConsoleResponse *response, const char *address);

/* For the whole console, and hidden from scripts. A `life` of 0 removes it. */
void response_set_cookie(const ConsoleRequest *request, ConsoleResponse *response, const char *name, const char *value,
                         GTimeSpan life);

/* Ends the body. */
void response_finish(ConsoleResponse *response);
void response_clear(ConsoleResponse *response);
