/* One result's section of the report's page. */
#pragma once

#include "checks/model/result_json.h"

/* The values for table.html, with at most `limit` rows and groups. The rows themselves are left to `*rows`. */
json_t *report_table_values(const TableResult *result, guint limit, GTimeZone *zone, DifferenceReader *rows);

/* The values for difference.html. */
json_t *report_row_values(const Difference *row);
