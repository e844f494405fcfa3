/* The review in the terminal. */
#pragma once

#include "service/reports/trend/review.h"

/* On standard output. Without `everything`, long lists are cut short. */
void review_print(const Trend *trend, const json_t *review, bool everything);
