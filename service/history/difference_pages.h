/* Loads a check's differences. Each column of each row is a line, and there may be millions, so they come in pages. */
#pragma once

#include "checks/model/difference_list.h"
#include "service/history/store.h"

/* Adds the SELECT of the first page, for store_query_all(). */
void difference_pages_ask(GArray *statements, int64_t check_id);

/* Adds the differences of that page to `list`, and queries any later pages. */
MUST_CHECK bool difference_pages_load(Store *store, int64_t check_id, const Rows *first_page, DifferenceList *list,
                                      GError **error);
