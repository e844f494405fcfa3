/* What a report's verdict does and does not rest on. */
#pragma once

#include "checks/model/result_json.h"
#include "service/reports/signoff/report.h"

/* For scope.html. */
json_t *scope_values(const Report *report);
