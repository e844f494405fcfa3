/* Signing in and out. The query parameter `next` is where to go afterwards. */
#pragma once

#include "service/console/http/console_response.h"

bool page_sign_in(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_sign_in(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_sign_out(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* Sends the browser to the sign-in page, and from there back to the page that it asked for. */
void sign_in_page_redirect(const ConsoleRequest *request, ConsoleResponse *response);
