/* Both sides' metrics, and notes on what they leave out. */
#pragma once

#include "checks/verdict/evidence.h"

/* For a result whose counts are filled in. */
void evidence_add_metrics(const DiffEvidence *evidence, TableResult *result);
