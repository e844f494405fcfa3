/* What the waivers excused among the rows. */
#pragma once

#include "checks/verdict/evidence.h"

/* Adds each waiver that covered a differing row to the result, and notes those that name a key which is not the
 * table's. */
void waivers_report(const DiffEvidence *evidence, TableResult *result);
