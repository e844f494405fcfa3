/* Loads results from the history. result_writer.h saves them. */
#pragma once

#include "checks/model/result.h"
#include "service/config/date_range.h"
#include "service/history/store.h"

typedef enum { KIND_CHECK, KIND_REVISIT, KIND_SCHEMA, KIND_FAILED_SYNC, KIND_MISSED_DEADLINE } CheckKind;

/* What the history keeps of a check beside its result. */
typedef struct {
    const char *run_id;
    CheckKind kind;
    const char *sync_id;         /* or NULL */
    const char *level_reason;    /* or NULL */
    const char *settings_digest; /* of the table's settings and waivers; NULL if nothing was compared */
    int64_t usual_rows;          /* if the partition is far off that size; else COUNT_UNKNOWN */
} CheckContext;

/* SQL for how many lines the check c.id has in `differences`, without reading them; NULL for none. */
#define DIFFERENCE_LINES "(SELECT MAX(ordinal) + 1 FROM differences WHERE check_id = c.id)"

const char *check_kind_name(CheckKind kind);
CheckKind check_kind_from_name(const char *name);

TableResult *results_load(Store *store, int64_t check_id, GError **error);

/* Without its metrics and differences, which may be very many. */
TableResult *results_load_outline(Store *store, int64_t check_id, GError **error);

/* The outline, with the metrics that hold no row's value. */
TableResult *results_load_totals(Store *store, int64_t check_id, GError **error);

/* Adds the rows of a SELECT of these columns of `metrics`. */
#define METRIC_COLUMNS "name, source_value, target_value, group_key, holds_row_value"
void results_add_metrics(TableResult *result, const Rows *rows);

/* Summaries (result_spool.h): each partition's latest check in the range, worst first. Over `limit` is an error. */
GPtrArray *results_load_dates(Store *store, DateRange range, int64_t limit, GError **error);

/* Summaries: the run's last check of each partition, worst first. */
GPtrArray *results_load_run(Store *store, const char *run_id, GError **error);

/* Adds the names in a cell such as checks.covered_columns. */
void results_parse_names(const char *text, GPtrArray *names);
