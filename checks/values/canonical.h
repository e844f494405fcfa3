/* A value in one form, however its engine wrote it. Two values are equal if, and only if, their canonical bytes are. */
#pragma once

#include "checks/values/bytes.h"
#include "checks/values/number.h"

typedef enum {
    CANONICAL_NULL,
    CANONICAL_NUMBER,
    CANONICAL_MOMENT,        /* on the comparison's clock */
    CANONICAL_REPEATED_HOUR, /* in UTC: an instant whose wall time means an earlier one */
    CANONICAL_TIME,
    CANONICAL_TEXT, /* also binary, and text that is not what its comparison expects */
    CANONICAL_UUID,
    CANONICAL_JSON, /* and arrays, maps and structs */
} CanonicalKind;

typedef struct {
    CanonicalKind kind;
    union {
        Number number;
        Moment moment;
        struct {
            const char *data; /* borrowed */
            size_t length;
        };
    };
} CanonicalValue;

/* The first byte is a CanonicalKind, or for a short number one of these plus the size of its units. */
enum {
    CANONICAL_TAG_INTEGER = 16,
    CANONICAL_TAG_DECIMAL = 32,
    CANONICAL_SIZE_MASK = 15,
    CANONICAL_MAX_HEAD = 1 + sizeof(Moment)
};

void canonical_write_long_number(GString *out, const Number *number);

/*
 * Appends the canonical bytes, which delimit themselves. It reads one field at a time: the caller has just stored them
 * so, and a wider load would stall on those stores.
 */
G_ALWAYS_INLINE static inline void canonical_write(GString *out, const CanonicalValue *canonical)
{
    const CanonicalKind kind = canonical->kind;
    char *at = bytes_reserve(out, CANONICAL_MAX_HEAD);
    if (kind == CANONICAL_NUMBER && G_UNLIKELY(canonical->number.form != NUMBER_SHORT)) {
        canonical_write_long_number(out, &canonical->number);
    } else if (kind == CANONICAL_NUMBER) {
        const int32_t places = -canonical->number.exponent;
        const uint64_t units = zigzag(canonical->number.units);
        const uint64_t little_endian = GUINT64_TO_LE(units);
        const int size = (71 - __builtin_clzll(units | 1)) / 8;
        at[0] = (char)((places == 0 ? CANONICAL_TAG_INTEGER : CANONICAL_TAG_DECIMAL) + size);
        at[1] = (char)places;
        at += places == 0 ? 1 : 2;
        memcpy(at, &little_endian, sizeof little_endian);
        bytes_commit(out, at + size);
    } else if (kind >= CANONICAL_TEXT) {
        const char *data = canonical->data;
        const size_t length = canonical->length;
        *at = (char)kind;
        bytes_commit(out, varint_put(at + 1, length));
        bytes_add(out, data, length);
    } else if (kind != CANONICAL_NULL) {
        const int64_t seconds = canonical->moment.seconds;
        *at = (char)kind;
        memcpy(at + 1, &seconds, sizeof seconds);
        memcpy(at + 1 + sizeof seconds, &canonical->moment.picos, sizeof canonical->moment.picos);
        bytes_commit(out, at + 1 + sizeof(Moment));
    } else {
        *at = (char)kind;
        bytes_commit(out, at + 1);
    }
}

/* Reads what canonical_write() wrote, and moves past it. */
CanonicalValue canonical_take(const char **at);

/* Whether any value of a tuple is NULL. A tuple is several canonical values, written one after another. */
bool canonical_any_null(const char *bytes, size_t length);

/* By kind, then by value. */
int canonical_compare(const CanonicalValue *a, const CanonicalValue *b);
int canonical_compare_tuples(const char *a, size_t a_length, const char *b, size_t b_length);

/* Whether it is a finite date, timestamp or time of day. */
bool canonical_is_time(const CanonicalValue *canonical);

/* How many seconds `a` is after `b`, rounded towards zero; 0 unless both are times of one kind. */
int64_t canonical_seconds_later(const CanonicalValue *a, const CanonicalValue *b);
