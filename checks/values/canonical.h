/* A value with its spelling taken away. Two values are equal if, and only if, their canonical bytes are. */
#pragma once

#include "checks/values/bytes.h"
#include "checks/values/number.h"

typedef enum {
    CANON_NULL,
    CANON_NUMBER,
    CANON_MOMENT,        /* on the comparison's clock */
    CANON_REPEATED_HOUR, /* in UTC: an instant whose wall time means an earlier one */
    CANON_TIME,
    CANON_TEXT, /* also binary, and text that is not what its comparison expects */
    CANON_UUID,
    CANON_JSON, /* and arrays, maps and structs */
} CanonKind;

typedef struct {
    CanonKind kind;
    union {
        Number number;
        Moment moment;
        struct {
            const char *data; /* borrowed */
            size_t length;
        };
    };
} Canon;

/* The first byte is a CanonKind, or for a short number one of these plus the size of its units. */
enum { CANON_TAG_INTEGER = 16, CANON_TAG_DECIMAL = 32, CANON_SIZE_MASK = 15, CANON_MAX_HEAD = 1 + sizeof(Moment) };

void canon_write_long_number(GString *out, const Number *number);

/* Appends bytes that say where they end. Field by field, since the caller has only just stored them so. */
G_ALWAYS_INLINE static inline void canon_write(GString *out, const Canon *canon)
{
    const CanonKind kind = canon->kind;
    char *at = bytes_reserve(out, CANON_MAX_HEAD);
    if (kind == CANON_NUMBER && G_UNLIKELY(canon->number.form != NUMBER_SHORT)) {
        canon_write_long_number(out, &canon->number);
    } else if (kind == CANON_NUMBER) {
        const int32_t places = -canon->number.exponent;
        const uint64_t units = zigzag(canon->number.units);
        const uint64_t little_endian = GUINT64_TO_LE(units);
        const int size = (71 - __builtin_clzll(units | 1)) / 8;
        at[0] = (char)((places == 0 ? CANON_TAG_INTEGER : CANON_TAG_DECIMAL) + size);
        at[1] = (char)places;
        at += places == 0 ? 1 : 2;
        memcpy(at, &little_endian, sizeof little_endian);
        bytes_commit(out, at + size);
    } else if (kind >= CANON_TEXT) {
        const char *data = canon->data;
        const size_t length = canon->length;
        *at = (char)kind;
        bytes_commit(out, varint_put(at + 1, length));
        bytes_add(out, data, length);
    } else if (kind != CANON_NULL) {
        const int64_t seconds = canon->moment.seconds;
        *at = (char)kind;
        memcpy(at + 1, &seconds, sizeof seconds);
        memcpy(at + 1 + sizeof seconds, &canon->moment.picos, sizeof canon->moment.picos);
        bytes_commit(out, at + 1 + sizeof(Moment));
    } else {
        *at = (char)kind;
        bytes_commit(out, at + 1);
    }
}

/* Reads what canon_write() wrote, and moves past it. */
Canon canon_take(const char **at);

/* Whether any of the values in a run of canonical bytes is NULL. */
bool canon_any_null(const char *bytes, size_t length);

/* By kind, then by value. */
int canon_compare(const Canon *a, const Canon *b);
int canon_compare_runs(const char *a, size_t a_length, const char *b, size_t b_length);
