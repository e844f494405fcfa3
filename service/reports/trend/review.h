/* The weekly review: the document that `trend --format json` prints, and from which its other forms are made. */
#pragma once

#include "service/reports/trend/analyses.h"

/* A list in the review, whose items have `table` and `text`. */
typedef struct {
    const char *key;
    const char *title;
    TableAnalysis *analyse; /* NULL if it is not asked table by table */
} ReviewTopic;

/* Ends with {0}. */
extern const ReviewTopic review_topics[];

json_t *review_new(const Trend *trend);

/* On standard output. Without `everything`, long lists are cut short. */
void review_print(const Trend *trend, const json_t *review, bool everything);

GString *review_html(const Trend *trend, const json_t *review);

/* The tables with their settings and days, which only the JSON lists in full. */
json_t *review_tables(const Trend *trend);

/* TableTrend, those with the most trouble first. */
GPtrArray *review_worst_first(const Trend *trend);
