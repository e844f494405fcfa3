/* The days and tables of a review, from the options of `trend` or the fields of the console's form. */
#pragma once

#include "service/reports/trend/trend.h"

enum { REVIEW_DEFAULT_DAYS = 7, REVIEW_MAX_DAYS = 366 };

/* As they were given; NULL if they were not. */
typedef struct {
    const char *days;
    const char *from;
    const char *until;
    char *const *tables;
    char *const *owners;
} ReviewOptions;

/* It owns the lists of its filter. Start with {0}. */
typedef struct {
    guint days;
    bool has_last; /* if not, see trend_load() */
    Partition last;
    TrendFilter filter;
} ReviewScope;

MUST_CHECK bool review_scope_read(const Config *config, const ReviewOptions *options, ReviewScope *scope,
                                  GError **error);
void review_scope_clear(ReviewScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReviewScope, review_scope_clear)
