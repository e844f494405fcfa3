/* Decodes the JSON rows of a Trino page into values. */
#pragma once

#include "checks/db/db.h"

#include <jansson.h>

/* Hands the page's rows to the query's sink. */
MUST_CHECK bool trino_deliver_rows(const DbQuery *query, const json_t *page, GError **error);
