/* What a report's verdict does and does not rest on. */
#pragma once

#include "checks/model/result_json.h"
#include "service/reports/signoff/report.h"

/* {covered, gaps}: each a list of {text, names}. */
json_t *scope_values(const Report *report);
