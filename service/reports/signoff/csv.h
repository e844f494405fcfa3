/* The report's differing rows as RFC 4180 CSV, a line for each differing column. */
#pragma once

#include "service/reports/signoff/report.h"

#include <stdio.h>

void report_write_csv(FILE *out, const Report *report);
