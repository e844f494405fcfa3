/* The review as one page, from trend.html. */
#pragma once

#include "service/reports/trend/review.h"

void review_write_html(FILE *out, const Trend *trend, const json_t *review);
