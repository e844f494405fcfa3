/* Finds the columns that the sync always transforms, and gives each a rule that the source's server has confirmed. */
#pragma once

#include "service/setup/sampling/agreement.h"

/* How well two columns agree after the transform that the sample's pairs show, if they show one. */
Agreement agreement_after_transform(const TableSample *sample, guint source, guint target);

/* Also pairs a column that is both renamed and transformed. One that differs for no known reason stays compared. */
void sample_find_transforms(TableSample *sample);
