/* Counts, lists and times as reports and reviews write them. */
#pragma once

#include "checks/model/result_json.h"
#include "common/format.h"

/* 1 table; 1,200 tables. For use within one expression. */
Shown count_with_noun(int64_t count, const char *noun);

/* Appends an item to a list, after `separator` unless it is the first. */
void append_item(GString *list, const char *separator, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* 2026-12-25 08:30 (Asia/Shanghai), as a JSON string. */
json_t *local_time_json(int64_t micros, GTimeZone *zone);
