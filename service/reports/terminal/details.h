/* One result in full, on standard output: findings, the keys that break rules, causes, rows by column, and a few rows.
 */
#pragma once

#include "checks/model/result.h"

/* With `everything`, also the rules that pass, equal metrics, filters, and more rows. */
void details_print(const TableResult *result, bool everything);
