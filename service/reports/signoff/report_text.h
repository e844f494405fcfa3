/* What `report` prints: a report from the history, as text or as JSON. */
#pragma once

#include "service/reports/signoff/report.h"

/* On standard output. Without `everything`, long lists are cut short. */
void report_print(const Report *report, bool everything);

void report_print_json(const Report *report);
