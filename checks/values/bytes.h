/* Building and reading binary records in a GString, without a call for each byte. The text is not NUL-terminated. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { MAX_VARINT_BYTES = 10 };

/* Room for `size` more bytes; bytes_commit() then says where they ended. */
static inline char *bytes_reserve(GString *out, size_t size)
{
    if (G_UNLIKELY(out->allocated_len - out->len <= size)) {
        g_string_set_size(out, out->len + size);
        out->len -= size;
    }
    return out->str + out->len;
}

static inline void bytes_commit(GString *out, const char *end)
{
    out->len = (size_t)(end - out->str);
}

static inline char *varint_put(char *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

static inline uint64_t varint_take(const char **at)
{
    uint64_t number = (uint8_t) * (*at)++;
    if (G_LIKELY(number < 0x80))
        return number;
    number &= 0x7f;
    for (int shift = 7;; shift += 7) {
        const uint8_t byte = (uint8_t) * (*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

/* Numbers near zero, of either sign, become small ones. */
static inline uint64_t zigzag(int64_t number)
{
    return ((uint64_t)number << 1) ^ (uint64_t)(number >> 63);
}

static inline int64_t unzigzag(uint64_t number)
{
    return (int64_t)((number >> 1) ^ -(number & 1));
}

static inline void bytes_add_varint(GString *out, uint64_t number)
{
    bytes_commit(out, varint_put(bytes_reserve(out, MAX_VARINT_BYTES), number));
}

static inline void bytes_add(GString *out, const void *data, size_t length)
{
    memcpy(bytes_reserve(out, length), data, length);
    out->len += length;
}

static inline void bytes_add_counted(GString *out, const char *data, size_t length)
{
    bytes_add_varint(out, length);
    bytes_add(out, data, length);
}

static inline const char *bytes_take_counted(const char **at, size_t *length)
{
    *length = varint_take(at);
    *at += *length;
    return *at - *length;
}

/* Shorter first where one begins the other. */
static inline int bytes_compare(const char *a, size_t a_length, const char *b, size_t b_length)
{
    const int order = memcmp(a, b, MIN(a_length, b_length));
    return order != 0 ? order : (a_length > b_length) - (a_length < b_length);
}

static inline void bytes_free(GString *bytes)
{
    if (bytes != NULL)
        g_string_free(bytes, TRUE);
}
