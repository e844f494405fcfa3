/* The review as one page, from trend.html. */
#pragma once

#include "service/reports/trend/review.h"

GString *review_html(const Trend *trend, const json_t *review);
