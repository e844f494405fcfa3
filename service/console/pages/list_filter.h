/* The `name` and `owner` by which a list is filtered. */
#pragma once

#include "service/console/http/console_request.h"

#include <jansson.h>

typedef struct ListFilter ListFilter;

ListFilter *list_filter_new(const ConsoleRequest *request);
void list_filter_free(ListFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ListFilter, list_filter_free)

/*
 * The name passes if it contains what was typed, or matches it as a glob, in any letter case. `owner`, which may be
 * NULL, becomes one of the form's choices, and must outlive the filter.
 */
bool list_filter_passes(ListFilter *filter, const char *name, const char *owner);

/* For console/list_filter.html, once the whole list has been through it. */
json_t *list_filter_json(const ListFilter *filter);

/* `*chosen` is the index of ?state= in `codes`, or `count` if none is given. Any other is an error that lists them. */
bool list_filter_read_state(const ConsoleRequest *request, const char *const *codes, size_t count, size_t *chosen,
                            GError **error);
