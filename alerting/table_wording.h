/* Where a table is, and where to read or click next. */
#pragma once

#include "alerting/alert.h"
#include "common/language.h"

/* "shop: orders → dw: ods.orders", or the one side that is known; NULL if neither is. */
char *table_wording_relations(const TableResult *result, Language language);

/*
 * Field, a label and a URL: the first few distinct runbooks of the results (TableResult), and then sync jobs. Where
 * they are not all the same, a label names its table.
 */
GPtrArray *table_wording_links(const GPtrArray *results, Language language);
