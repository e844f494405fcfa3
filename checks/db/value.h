/* One value of one row, as a driver hands it over. */
#pragma once

#include "checks/db/type.h"
#include "common/moment.h"

/* A single value past this size is refused. */
enum { MAX_VALUE_BYTES = 256 << 20 };

/*
 * A driver may give any value as VALUE_TEXT, in the usual notation of its column's type: decimal numbers with an
 * optional exponent, NaN, Infinity, true/t/1, ISO 8601 times with an optional offset, hyphenated UUIDs. Arrays, maps
 * and structs are JSON text (maps and structs as objects; binary members as "\x" and hex, or as Base64).
 */
typedef enum {
    VALUE_NULL,
    VALUE_TEXT,   /* UTF-8 if valid, or in the type's charset */
    VALUE_BYTES,  /* binary; the 16 bytes of a UUID */
    VALUE_NUMBER, /* units × 10^-scale, with scale ≥ 0 */
    VALUE_FLOAT32,
    VALUE_FLOAT64,
    VALUE_DATE, /* its midnight */
    VALUE_TIME, /* from midnight */
    VALUE_TIMESTAMP,
    VALUE_INSTANT, /* in UTC */
} ValueKind;

typedef struct {
    ValueKind kind;
    union {
        struct {
            const char *data; /* borrowed, and not NUL-terminated */
            size_t length;
        };
        struct {
            int64_t units;
            int32_t scale;
        };
        double real;
        Moment moment;
    };
} Value;

static inline Value value_null(void)
{
    return (Value){.kind = VALUE_NULL};
}

static inline Value value_text(const char *data, size_t length)
{
    return (Value){.kind = VALUE_TEXT, .data = data, .length = length};
}

static inline Value value_bytes(const char *data, size_t length)
{
    return (Value){.kind = VALUE_BYTES, .data = data, .length = length};
}

static inline Value value_integer(int64_t integer)
{
    return (Value){.kind = VALUE_NUMBER, .units = integer};
}

static inline Value value_moment(ValueKind kind, Moment moment)
{
    return (Value){.kind = kind, .moment = moment};
}

/*
 * Appends the value as plain text: 12.5, 2026-12-24 10:00:00.12, the same with +00:00 for an instant. Text is appended
 * as it is, bytes as lower-case hex, NULL as nothing.
 */
void value_append(GString *out, const Value *value);
char *value_to_text(const Value *value); /* the same, as a new string */

/* Appends digits × 10^exponent with no exponent: 12.5, 0.05, 1200. */
void value_append_decimal(GString *out, bool negative, const char *digits, size_t length, int32_t exponent);
void value_append_hex(GString *out, const char *data, size_t length);

/* Decodes pairs of hex digits, in place if `out` is not after `hex`. Returns the number of bytes. */
size_t value_decode_hex(char *out, const char *hex, size_t length);

void value_append_uuid(GString *out, const char *sixteen_bytes);
