/* Loads a check's differences. Each column of each row is a line, and there may be millions, so they come in pages. */
#pragma once

#include "checks/model/difference_list.h"
#include "service/history/store.h"

/* Adds the SELECT of the first page, for store_query_all(). */
void difference_pages_ask(GArray *statements, int64_t check_id);

/* Adds the differences of that page to `list`, and queries any later pages. */
MUST_CHECK bool difference_pages_load(Store *store, int64_t check_id, const Rows *first_page, DifferenceList *list,
                                      GError **error);

/* How many of each a check has in the history. */
typedef struct {
    int64_t rows;
    int64_t lines;
} DifferenceCount;

/* Adds the rows from `first` up to `end`, counted from 0, without reading the lines before them. */
MUST_CHECK bool difference_pages_load_rows(Store *store, int64_t check_id, DifferenceCount total, int64_t first,
                                           int64_t end, DifferenceList *list, GError **error);
