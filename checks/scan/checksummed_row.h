/*
 * The payload of a streamed row whose counterpart is by pushdown. Until the buckets are compared it is not known which
 * sums the row belongs to, so it carries its share of them.
 */
#pragma once

#include "checks/scan/row_checksum.h"
#include "checks/scan/scan_output.h"

typedef struct {
    RowChecksum checksum;
    PartitionDigest digest; /* kept only of a target: the source's digest is then made from those of cleared rows */
    const char *payload;    /* the usual one of PASS_DIGEST */
    size_t payload_length;

    /*
     * Not written by checksummed_row_write(). The caller appends the canonical values of accumulator_kept_columns(),
     * and then, if NULLs are counted, the number of each column that is NULL.
     */
    const char *values;
} ChecksummedRow;

static inline void checksummed_row_write(GString *out, const ChecksummedRow *row, Side side)
{
    bytes_add_varint(out, row->checksum.bucket);
    bytes_add(out, &row->checksum.value, sizeof row->checksum.value);
    if (side == TARGET)
        bytes_add(out, &row->digest, sizeof row->digest);
    bytes_add_counted(out, row->payload, row->payload_length);
}

static inline ChecksummedRow checksummed_row_read(const KeyedRecord *record)
{
    const char *at = record->payload;
    ChecksummedRow row = {.checksum.bucket = (uint32_t)varint_take(&at)};
    memcpy(&row.checksum.value, at, sizeof row.checksum.value);
    at += sizeof row.checksum.value;
    if (record->side == TARGET) {
        memcpy(&row.digest, at, sizeof row.digest);
        at += sizeof row.digest;
    }
    row.payload = bytes_take_counted(&at, &row.payload_length);
    row.values = at;
    return row;
}
