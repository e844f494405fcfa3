/* A row of the second pass, unpacked. */
#pragma once

#include "checks/scan/encoder.h"

/* Lives until its reader unpacks another row. */
typedef struct {
    const Relation *relation;
    Codec *const *codecs;
    const Value *values;              /* as they were read */
    const CanonicalValue *canonicals; /* of the columns that both sides have */
} Row;

typedef struct RowReader RowReader;

RowReader *row_reader_new(const Plan *plan, Side side);
void row_reader_free(RowReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowReader, row_reader_free)

const Row *row_reader_unpack(RowReader *reader, const char *payload, GError **error);

/* A value for a list of differences: masked, or as show_value() gives it. */
char *row_show(const Row *row, const Plan *plan, size_t column);

/* The same of a pair, as show_excerpts() cuts them. Either row may be NULL. */
void row_show_excerpts(const Row *const rows[SIDES], const Plan *plan, size_t column, char *texts[SIDES]);

/* As codec_instant(), but `column` may be NO_COLUMN. It leaves the row's canonical values as they are. */
bool row_instant(const Row *row, ssize_t column, int64_t *micros);
