/* Causes that show in the values of changed rows. */
#pragma once

#include "checks/verdict/evidence.h"

void causes_from_values(const DiffEvidence *evidence, TableResult *result);
