/*
 * The binary COPY format, in which every integer is big-endian:
 *
 *   header   an 11-byte signature, 32 bits of flags, and an extension area after its 32-bit length
 *   row      a 16-bit column count; then for each column a 32-bit length (-1 for NULL) and that many bytes
 *   trailer  a column count of -1
 *
 * The stream names no types, so each value is decoded as the type that the catalog gave for its column. Dates and
 * timestamps count from 2000-01-01. Text and bytes are not copied: they point into the message.
 */
#include "checks/db/postgresql/copy.h"

enum {
    NUMERIC_HEADER = 8,
    NUMERIC_BASE = 10000,
    NUMERIC_NEGATIVE = 0x4000,
    NUMERIC_NAN = 0xC000,
    NUMERIC_INFINITY = 0xD000,
    NUMERIC_MINUS_INFINITY = 0xF000,
    SECONDS_TO_2000 = 946684800,
};

static const char signature[] = "PGCOPY\n\377\r\n";

static uint16_t read16(const char *data)
{
    uint16_t raw;
    memcpy(&raw, data, sizeof raw);
    return GUINT16_FROM_BE(raw);
}

static uint32_t read32(const char *data)
{
    uint32_t raw;
    memcpy(&raw, data, sizeof raw);
    return GUINT32_FROM_BE(raw);
}

static uint64_t read64(const char *data)
{
    uint64_t raw;
    memcpy(&raw, data, sizeof raw);
    return GUINT64_FROM_BE(raw);
}

void copy_reader_init(CopyReader *reader, const DbQuery *query)
{
    *reader =
        (CopyReader){.query = query, .row = g_new(Value, query->width), .digits = g_new0(GString *, query->width)};
}

void copy_reader_clear(CopyReader *reader)
{
    for (size_t i = 0; i < reader->query->width; i++)
        if (reader->digits[i] != NULL)
            g_string_free(reader->digits[i], TRUE);
    g_free(reader->digits);
    g_free(reader->row);
}

/* Values are set field by field: copying in a whole one that was just built stalls the processor. */
static void put_number(Value *value, int64_t units, int32_t scale)
{
    value->kind = VALUE_NUMBER;
    value->units = units;
    value->scale = scale;
}

static Value long_numeric(const char *groups, size_t count, int32_t exponent, bool negative, GString **text)
{
    if (*text == NULL)
        *text = g_string_new(NULL);
    g_string_assign(*text, negative ? "-" : "");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(*text, i == 0 ? "%u" : "%04u", read16(groups + 2 * i));
    g_string_append_printf(*text, "e%d", exponent);
    return value_text((*text)->str, (*text)->len);
}

/*
 * A numeric is four 16-bit fields (count, weight, sign, display scale), and then `count` digits in base 10,000, of
 * which the first is multiplied by 10,000^weight.
 */
static bool decode_numeric(const char *data, size_t length, GString **text, Value *value)
{
    if (length < NUMERIC_HEADER || length != NUMERIC_HEADER + 2 * (size_t)read16(data))
        return false;
    const int32_t count = read16(data);
    const uint16_t sign = read16(data + 4);
    if (sign >= NUMERIC_NAN) {
        const char *word = sign == NUMERIC_INFINITY ? "Infinity" : sign == NUMERIC_MINUS_INFINITY ? "-Infinity" : "NaN";
        *value = value_text(word, strlen(word));
        return true;
    }
    const int32_t weight = (int16_t)read16(data + 2);
    const int32_t exponent = 4 * (weight + 1 - count);
    const int32_t span = MAX(count, weight + 1);
    if (count > 0 && span > 4) {
        *value = long_numeric(data + NUMERIC_HEADER, (size_t)count, exponent, sign == NUMERIC_NEGATIVE, text);
        return true;
    }
    int64_t units = 0;
    for (int32_t i = 0; i < span && count > 0; i++)
        units = units * NUMERIC_BASE + (i < count ? read16(data + NUMERIC_HEADER + 2 * i) : 0);
    put_number(value, sign == NUMERIC_NEGATIVE ? -units : units, MAX(-exponent, 0));
    return true;
}

static Moment decode_timestamp(int64_t micros)
{
    if (micros == INT64_MAX || micros == INT64_MIN)
        return (Moment){.seconds = micros};
    Moment moment = moment_from_micros(micros);
    moment.seconds += SECONDS_TO_2000;
    return moment;
}

static Moment decode_date(int32_t days)
{
    if (days == INT32_MAX || days == INT32_MIN)
        return (Moment){.seconds = days > 0 ? MOMENT_INFINITY : MOMENT_MINUS_INFINITY};
    return (Moment){.seconds = (int64_t)days * SECONDS_PER_DAY + SECONDS_TO_2000};
}

static void put_moment(Value *value, ValueKind kind, Moment moment)
{
    value->kind = kind;
    value->moment = moment;
}

static void put_real(Value *value, const char *data, size_t length)
{
    const union {
        uint32_t bits;
        float real;
    } four = {.bits = read32(data)};
    const union {
        uint64_t bits;
        double real;
    } eight = {.bits = length == 8 ? read64(data) : 0};
    value->kind = length == 8 ? VALUE_FLOAT64 : VALUE_FLOAT32;
    value->real = length == 8 ? eight.real : four.real;
}

/* False if the length is wrong for the type. */
static bool decode(TypeKind kind, const char *data, size_t length, GString **text, Value *value)
{
    switch (kind) {
    case TYPE_BOOLEAN:
        if (length != 1)
            return false;
        put_number(value, *data != 0, 0);
        return true;
    case TYPE_INTEGER:
        if (length == 8)
            put_number(value, (int64_t)read64(data), 0);
        else if (length == 4)
            put_number(value, (int32_t)read32(data), 0);
        else if (length == 2)
            put_number(value, (int16_t)read16(data), 0);
        else
            return false;
        return true;
    case TYPE_DECIMAL:
        return decode_numeric(data, length, text, value);
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        if (length != (kind == TYPE_FLOAT32 ? 4U : 8U))
            return false;
        put_real(value, data, length);
        return true;
    case TYPE_DATE:
        if (length != 4)
            return false;
        put_moment(value, VALUE_DATE, decode_date((int32_t)read32(data)));
        return true;
    case TYPE_TIME:
        if (length != 8)
            return false;
        put_moment(value, VALUE_TIME, moment_from_micros((int64_t)read64(data)));
        return true;
    case TYPE_TIMESTAMP:
    case TYPE_INSTANT:
        if (length != 8)
            return false;
        put_moment(value, kind == TYPE_INSTANT ? VALUE_INSTANT : VALUE_TIMESTAMP,
                   decode_timestamp((int64_t)read64(data)));
        return true;
    default:
        value->kind = kind == TYPE_BINARY || kind == TYPE_UUID ? VALUE_BYTES : VALUE_TEXT;
        value->data = data;
        value->length = length;
        return true;
    }
}

static bool malformed(GError **error)
{
    return FAIL(error, ERROR_FAILED,
                "the server's binary COPY is not what the columns' types promise; if the table was just altered, "
                "run again, and if this is not PostgreSQL, set dialect = \"generic\"");
}

static bool read_row(CopyReader *reader, const char **position, const char *end, GError **error)
{
    const DbQuery *query = reader->query;
    const char *at = *position;
    for (size_t i = 0; i < query->width; i++) {
        if (end - at < 4)
            return malformed(error);
        const int32_t length = (int32_t)read32(at);
        at += 4;
        if (length == -1) {
            reader->row[i].kind = VALUE_NULL;
            continue;
        }
        if (length < 0 || end - at < length)
            return malformed(error);
        if (!decode(query->types[i]->kind, at, (size_t)length, &reader->digits[i], &reader->row[i]))
            return malformed(error);
        at += length;
    }
    *position = at;
    return query->sink(query->context, reader->row, error);
}

bool copy_reader_feed(CopyReader *reader, const char *data, size_t length, GError **error)
{
    const char *end = data + length;
    if (!reader->started) {
        const size_t header = sizeof signature + 8;
        if (length < header || memcmp(data, signature, sizeof signature) != 0 ||
            read32(data + header - 4) > length - header)
            return malformed(error);
        data += header + read32(data + header - 4);
        reader->started = true;
    }
    while (data < end) {
        if (end - data < 2 || reader->ended)
            return malformed(error);
        const uint16_t columns = read16(data);
        data += 2;
        reader->ended = columns == UINT16_MAX;
        if (reader->ended)
            continue;
        if (columns != reader->query->width)
            return malformed(error);
        if (!read_row(reader, &data, end, error))
            return false;
    }
    return true;
}
