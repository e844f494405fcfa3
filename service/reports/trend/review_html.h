/* The review as a page: a file from trend.html, or the console's. Both have review_body.html. */
#pragma once

#include "service/reports/markup.h"
#include "service/reports/trend/review.h"

/* What review_body.html is filled from. It borrows the trend. */
typedef struct {
    json_t *values;
    MarkupList lists[2]; /* the heat map's lines, which grow with both the tables and the days */

    const Trend *trend;
    const char *base;
    GPtrArray *tables; /* TableTrend, worst first */
    guint next_line;
} ReviewMarkup;

/* With the console's `base`, tables and days link to their pages. It is NULL for a file. */
ReviewMarkup *review_markup_new(const Trend *trend, const json_t *review, const char *base);
void review_markup_free(ReviewMarkup *markup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReviewMarkup, review_markup_free)

void review_write_html(FILE *out, const Trend *trend, const json_t *review);
