/* What to do about a table. */
#pragma once

#include "service/reports/trend/trend.h"

/* The most pressing first. */
typedef enum {
    ADVICE_FIX_SYNC,
    ADVICE_FIX_DRIFT,
    ADVICE_CHECK_SCHEDULE,
    ADVICE_SPEED_UP_SYNC,
    ADVICE_COVER_COLUMNS,
    ADVICE_RELAX,
    ADVICE_KINDS
} AdviceKind;

/* {code, advice, evidence}, or NULL. `analyses` holds the table's analyses, by their topics' keys. */
json_t *advise(AdviceKind kind, const Trend *trend, const TableTrend *table, const json_t *analyses, double *score);
