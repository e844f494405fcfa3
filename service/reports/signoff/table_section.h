/* One result's section of the report's page, whose parts the console shows too. */
#pragma once

#include "checks/model/result_json.h"

enum { MAX_SHOWN_GROUPS = 20 };

typedef struct {
    guint rows;       /* and groups */
    glong characters; /* of a value */
} SectionLimits;

/* The values for table.html. The rows themselves are left to `*rows`. */
json_t *report_table_values(const TableResult *result, SectionLimits limits, GTimeZone *zone, DifferenceReader *rows);

/* The values for difference.html, each of at most `longest` characters. */
json_t *report_row_values(const Difference *row, glong longest);
