/* The POSTs of /api/v1. Each body has `table`, and may have `by`; action_routes.c lists the other members. */
#pragma once

#include "service/console/http/console_response.h"

/* 202 {signals, recorded}. The request's `store` may be NULL. */
bool api_post_signal(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* 202 {checks} */
bool api_post_check(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* 200, with the JSON of `ack`, `accept`, `silence` and `waive`. */
bool api_post_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool api_post_acceptance(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool api_post_silence(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool api_post_waiver(ConsoleRequest *request, ConsoleResponse *response, GError **error);
