/* A transform as a column's `source_sql`. */
#pragma once

#include "service/setup/sampling/transform.h"

/* Strings with {column}: the ways in which the source's engine might spell it. Only the server can tell which work. */
GPtrArray *transform_spellings(const TableSample *sample, guint source, const Transform *transform);

/* Whether that SQL holds the zone's present offset from UTC, and the zone has another in part of the year. */
bool transform_fixes_a_changing_offset(const TableSample *sample, guint source, const Transform *transform);
