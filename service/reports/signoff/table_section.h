/* One result's section of the report's page. */
#pragma once

#include "checks/model/result_json.h"

/* The values for table.html, with at most `limit` rows and groups. */
json_t *report_table_values(const TableResult *result, guint limit, GTimeZone *zone);
