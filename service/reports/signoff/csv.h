/* The report's differing rows as RFC 4180 CSV, a line for each differing column. */
#pragma once

#include "service/reports/signoff/report.h"

GString *report_csv(const Report *report);
