#include "checks/scan/packed_row.h"

#include "checks/scan/hash_partitions.h"
#include "checks/scan/packed.h"
#include "checks/values/bytes.h"

/* A packed value begins with its ValueKind, which is never this. A SpilledRow follows it. */
enum { SPILLED_TAG = 127 };

typedef struct {
    Spill *spill;
    uint64_t offset;
    size_t length;
} SpilledRow;

static size_t data_length(const Value *value)
{
    return value->kind == VALUE_TEXT || value->kind == VALUE_BYTES ? value->length : 0;
}

/* Text and bytes are written from where they lie. */
static bool write_row(SpilledRow *spilled, const Value *row, size_t width, GError **error)
{
    g_autoptr(GString) head = g_string_new(NULL);
    for (size_t i = 0; i < width; i++) {
        packed_add_head(g_string_truncate(head, 0), &row[i]);
        spilled->length += head->len + data_length(&row[i]);
    }
    spilled->offset = spill_reserve(spilled->spill, spilled->length);
    uint64_t at = spilled->offset;
    for (size_t i = 0; i < width; i++) {
        const size_t length = data_length(&row[i]);
        packed_add_head(g_string_truncate(head, 0), &row[i]);
        if (!spill_write(spilled->spill, at, head->str, head->len, error))
            return false;
        if (length > 0 && !spill_write(spilled->spill, at + head->len, row[i].data, length, error))
            return false;
        at += head->len + length;
    }
    return true;
}

bool packed_row_add(GString *out, const Value *row, size_t width, Spill *spill, GError **error)
{
    size_t length = 0;
    for (size_t i = 0; i < width; i++)
        length += data_length(&row[i]);
    /* Two larger rows would be sorted on disk in any case. */
    if (length <= resource_budget_workspace(spill->budget) / 2) {
        for (size_t i = 0; i < width; i++)
            packed_add(out, &row[i]);
        return true;
    }
    SpilledRow spilled = {.spill = spill};
    if (!write_row(&spilled, row, width, error))
        return false;
    bytes_add_varint(out, SPILLED_TAG);
    bytes_add(out, &spilled, sizeof spilled);
    return true;
}

uint64_t packed_row_hash(const Value *row, size_t width)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    for (size_t i = 0; i < width; i++) {
        packed_add_head(summary, &row[i]);
        if (data_length(&row[i]) > 0)
            bytes_add_varint(summary, hash_bytes(row[i].data, row[i].length));
    }
    return hash_bytes(summary->str, summary->len);
}

/* Reads the spilled row into `out`, from that offset on. `packed` may point into `out`. */
static bool read_row(const char *packed, GString *out, size_t offset, GError **error)
{
    SpilledRow spilled;
    memcpy(&spilled, packed + 1, sizeof spilled);
    g_string_set_size(out, offset + spilled.length);
    return spill_read(spilled.spill, spilled.offset, out->str + offset, spilled.length, error);
}

const char *packed_row_load(const char *packed, GString *buffer, GError **error)
{
    if (*packed != SPILLED_TAG)
        return packed;
    return read_row(packed, buffer, 0, error) ? buffer->str : NULL;
}

bool packed_row_expand(GString *bytes, size_t offset, GError **error)
{
    if (bytes->str[offset] != SPILLED_TAG)
        return true;
    return read_row(bytes->str + offset, bytes, offset, error);
}
