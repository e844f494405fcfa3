/* What `report` prints: a report from the history, as text or as JSON. */
#pragma once

#include "checks/model/result_json.h"
#include "service/reports/signoff/report.h"

/* On standard output. Without `everything`, long lists are cut short. */
void report_print(const Report *report, bool everything);

json_t *report_json(const Report *report);
