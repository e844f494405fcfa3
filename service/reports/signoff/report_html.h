/* The report as one page, from report.html. */
#pragma once

#include "service/reports/signoff/report.h"

GString *report_html(const Report *report);
