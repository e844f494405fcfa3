/* Finds which of the source's rows the target holds: by which time and in which zone, and without which deleted rows.
 */
#pragma once

#include "service/setup/sampling/table_sample.h"

typedef struct {
    bool is_borne_out;
    bool is_by_time;
    bool is_complete; /* the target lacks none of the source's rows that were sought */
} CutOutcome;

/* Takes a target with no partitions for one day's load: the day of its middle row. */
void sample_take_for_one_day(TableSample *sample);

/* Fills in the findings' partition, `source_where` and `deleted`. */
CutOutcome sample_find_cut(TableSample *sample);
