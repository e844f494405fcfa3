/* What every page of the console has around it. */
#pragma once

#include "service/console/http/console_response.h"
#include "service/reports/markup.h"

/*
 * Answers with a file of service/reports/pages/, such as console/tonight.html, and takes the reference to `values`.
 * These gain `frame`, which has:
 *
 *   base, nonce, version, old_config
 *   user, is_operator, row_values  the first is null for nobody
 *   form_token                     null unless the user has signed in
 *   here                           page_address()
 *   other_language                 its `link`, `code` and `name`
 */
void page_respond(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *file,
                  json_t *values, const MarkupList *lists);

/* The address of the page that was asked for, with its `base` and query; for a form, that of the page that holds it. */
char *page_address(const ConsoleRequest *request);

/* Sets the request's `language`. Takes `lang` out of its query, and has the browser remember it. */
void page_choose_language(ConsoleRequest *request, ConsoleResponse *response);
