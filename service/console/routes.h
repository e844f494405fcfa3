/* Every address that the console answers, and who may ask. */
#pragma once

#include "service/console/http/console_response.h"

typedef enum { ROUTE_FOR_PROGRAMS, ROUTE_FOR_BROWSERS } RouteAudience;

typedef struct {
    const char *method;
    const char *path; /* a {name} stands for one segment */
    ConsoleRole role; /* the least that it takes */
    RouteAudience audience;
    ConsoleHandler handle;
} Route;

/* Ends with {0}. */
extern const Route console_routes[];

/* Sets the request's `arguments`. NULL if there is none. The path may leave out the console's `base`. */
const Route *route_find(ConsoleRequest *request);
