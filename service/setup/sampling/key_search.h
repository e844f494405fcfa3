/* Finds the columns by which the two sides' rows pair off, and pairs the sampled rows. */
#pragma once

#include "service/setup/sampling/table_sample.h"

/* Sets the sample's key, pairs and orphans, and the key of its findings. Columns are paired by name already. */
void sample_find_key(TableSample *sample);
