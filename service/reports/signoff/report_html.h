/* The report as one page, from report.html. */
#pragma once

#include "service/reports/signoff/report.h"

#include <stdio.h>

void report_write_html(FILE *out, const Report *report);
