#include "service/history/record_reader.h"

static const char *next_cell(RecordReader *reader)
{
    return rows_text(reader->rows, reader->row, reader->column++);
}

const char *row_next_text(RecordReader *reader)
{
    const char *text = next_cell(reader);
    return text && reader->strings ? g_string_chunk_insert_const(reader->strings, text) : text;
}

int64_t row_next_int(RecordReader *reader)
{
    return rows_int(reader->rows, reader->row, reader->column++);
}

int64_t row_next_count(RecordReader *reader)
{
    return rows_count(reader->rows, reader->row, reader->column++);
}

double row_next_real(RecordReader *reader)
{
    return rows_real(reader->rows, reader->row, reader->column++);
}

int64_t row_next_time(RecordReader *reader)
{
    return rows_time(reader->rows, reader->row, reader->column++);
}

Status row_next_status(RecordReader *reader)
{
    Status status = STATUS_ERROR;
    status_parse(next_cell(reader), &status);
    return status;
}

Severity row_next_severity(RecordReader *reader)
{
    Severity severity = SEVERITY_NONE;
    severity_parse(next_cell(reader), &severity);
    return severity;
}

RowCounts row_next_counts(RecordReader *reader)
{
    RowCounts counts;
    for (Side side = SOURCE; side < SIDES; side++)
        counts.side[side] = row_next_count(reader);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        counts.kind[kind] = row_next_count(reader);
    counts.in_flight = row_next_count(reader);
    counts.waived = row_next_count(reader);
    counts.waived_measures = row_next_int(reader);
    return counts;
}

GArray *records_read(const RecordQuery *query, const Rows *rows, GStringChunk *strings)
{
    GArray *records = g_array_set_size(g_array_new(false, true, query->record_size), (guint)rows->count);
    for (size_t row = 0; row < rows->count; row++)
        query->read(&(RecordReader){.rows = rows, .row = row, .strings = strings},
                    records->data + row * query->record_size);
    return records;
}

GArray *records_query(Store *store, const RecordQuery *query, const Arg *args, GStringChunk *strings, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, query->sql, args, error);
    return rows ? records_read(query, rows, strings) : NULL;
}
