/* The weekly review: the document that `trend --format json` prints, and from which its other forms are made. */
#pragma once

#include "service/reports/trend/analyses.h"

/* A list in the review, whose items have `table` and `text`. */
typedef struct {
    const char *key;
    const char *title;
    TableAnalysis *analyse; /* NULL for the incidents, which are not listed by table */
    bool is_record;         /* of what people decided: more of it is shown than of a ranking */
} ReviewTopic;

/* Ends with {0}. */
extern const ReviewTopic review_topics[];

json_t *review_new(const Trend *trend);
