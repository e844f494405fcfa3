/* Finds each source column's copy in the target. */
#pragma once

#include "service/setup/sampling/table_sample.h"

/* As the job says, and else as a check would. */
void sample_pair_by_name(TableSample *sample);

/* Pairs the columns that are left, where their values are equal. */
void sample_pair_by_value(TableSample *sample);

/* Whether a column of the target is sampled, and is no column's copy yet. */
bool sample_is_spare(const TableSample *sample, guint target);

/* The spare column of a like type that stands where this one of the source would; or NO_COPY. */
gint sample_spare_in_its_place(const TableSample *sample, guint source);

/* The last step: settles the columns that still have no copy, and puts all copies into the findings. */
void sample_report_columns(TableSample *sample);
