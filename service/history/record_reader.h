/* Turns the rows of a query on the history into structs. */
#pragma once

#include "checks/model/result.h"
#include "service/history/store.h"

/* Reads one row's cells in the order of its SELECT. */
typedef struct {
    const Rows *rows;
    size_t row;
    size_t column;
    GStringChunk *strings; /* where texts are interned; if NULL, they are borrowed from `rows` */
} RecordReader;

/* A NULL cell gives what rows_text() and its like give. */
const char *row_next_text(RecordReader *reader);
int64_t row_next_int(RecordReader *reader);
int64_t row_next_count(RecordReader *reader);
double row_next_real(RecordReader *reader);
int64_t row_next_time(RecordReader *reader);

Status row_next_status(RecordReader *reader);
Severity row_next_severity(RecordReader *reader);

/* Reads these columns of `checks`. */
#define ROW_COUNT_COLUMNS                                                                                              \
    "source_rows, target_rows, missing_rows, extra_rows, changed_rows, in_flight_rows, waived_rows, waived_measures"
RowCounts row_next_counts(RecordReader *reader);

typedef struct {
    const char *sql;
    guint record_size;
    void (*read)(RecordReader *reader, void *record); /* the record starts as zeros */
} RecordQuery;

/* These give an array with a record for each row, whose texts are interned in `strings`. */
GArray *records_read(const RecordQuery *query, const Rows *rows, GStringChunk *strings);
GArray *records_query(Store *store, const RecordQuery *query, const Arg *args, GStringChunk *strings, GError **error);
