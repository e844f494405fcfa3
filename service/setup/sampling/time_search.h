/* The source's times: which the target has too, on which clocks, and which tell a row's creation and last change. */
#pragma once

#include "service/setup/sampling/table_sample.h"

/* Fills in the sample's `times`. If they agree only in other zones, it moves the sides there. */
void sample_find_times(TableSample *sample);

/* Sets `created` and `updated`, and drops the pairs whose source row has changed since the sync. */
void sample_find_row_times(TableSample *sample);

/* Whether it would change no comparison to take the zoneless times of both sides for UTC. */
bool sample_may_be_in_utc(const TableSample *sample);
void sample_move_to_utc(TableSample *sample);

/* The time as the sync saw it: the target's copy if there is one. */
bool source_time_when_synced(const TableSample *sample, const SourceTime *time, const SampledPair *pair,
                             int64_t *seconds);
bool source_time_now(const TableSample *sample, const SourceTime *time, const SampledRow *row, int64_t *seconds);
