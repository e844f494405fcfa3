/* Values for the markup that the console's pages share. shown_state_json() gives that of console/state.html. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/reports/shown_state.h"

/*
 * For console/time.html, on the clock of the config's zone: `text` is 2026-12-25 08:30, `clock` is 08:30:15, `full` has
 * the day, the seconds and the zone, and `age`, such as 3 h 20 min, is for {{age|span}}. JSON's null for 0.
 */
json_t *page_time(const ConsoleRequest *request, int64_t micros);

/* The request's query with one parameter set, or dropped if `value` is NULL, and without `page`: ?a=1&b=2. */
char *page_query_with(const ConsoleRequest *request, const char *name, const char *value);

/* The part of a list that ?page= asks for. One that is not a page of it gives the nearest. */
typedef struct {
    size_t offset;
    size_t count;
    size_t size; /* of a full page */
    size_t total;
} PageRange;

PageRange page_range(const ConsoleRequest *request, size_t total, size_t size);

/* For console/pager.html. JSON's null if the list fits on one page. */
json_t *page_pager(const ConsoleRequest *request, PageRange range);
