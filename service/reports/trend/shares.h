/* The shares of nights that were clean and on time, against those of as many days before. */
#pragma once

#include "common/format.h"
#include "service/reports/trend/trend.h"

typedef enum { SHARE_CLEAN, SHARE_ON_TIME, SHARE_KINDS } ShareKind;

/* Objects of `nights`, `clean_share`, `on_time_share`, and the same three under `before`. */
json_t *shares_of_table(const TableTrend *table);
json_t *shares_of_all(const Trend *trend);

/* An array of such objects, with `owner`, `tables` and `text`: the least clean first. */
json_t *shares_by_owner(const Trend *trend);

typedef struct {
    Shown now; /* 85.7%, or a dash if no night counts. Only all nights make 100%, and only none 0% */
    Shown before;
    bool has_now;
    bool has_before;
    int change; /* -1 if it fell, 1 if it rose, else 0 */
} ShownShare;

ShownShare shares_show(const json_t *shares, ShareKind kind);
