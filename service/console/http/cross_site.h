/* Keeps other sites from acting through a user's browser, and from being redirected to. */
#pragma once

#include "service/console/http/console_request.h"

/* Whether the browser says that a page of another origin sent it. A program says nothing. */
bool cross_site_is_sender(const ConsoleRequest *request);

/* Whether the request's `form` came from a page that was made for its `sign_in`. */
bool cross_site_has_form_token(const ConsoleRequest *request);

/* Whether every browser takes `address` for a path below `base`, on the same site. */
bool cross_site_is_own_address(const char *base, const char *address);
