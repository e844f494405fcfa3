/* What every page of the console has around it. */
#pragma once

#include "service/console/http/console_response.h"
#include "service/reports/markup.h"

/*
 * Answers with a file of service/reports/pages/, such as console/tonight.html, and takes the reference to `values`.
 * These gain `frame`: its `base`, `nonce`, `user`, `is_operator` and `row_values`.
 */
void page_respond(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *file,
                  json_t *values, const MarkupList *lists);
