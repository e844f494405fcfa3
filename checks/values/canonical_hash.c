#include "checks/values/canonical_hash.h"

enum { LONG_VALUE_BYTES = 1024 };

/* XXH3's two widths differ only in how they end. */
static void feed(XXH3_state_t *state, const CanonicalValue *values, size_t count)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    XXH3_INITSTATE(state);
    XXH3_128bits_reset(state);
    for (const CanonicalValue *value = values; value < values + count; value++) {
        if (value->kind < CANONICAL_TEXT || value->length < LONG_VALUE_BYTES) {
            canonical_write(bytes, value);
            continue;
        }
        bytes_add_varint(bytes, value->kind);
        bytes_add_varint(bytes, value->length);
        XXH3_128bits_update(state, bytes->str, bytes->len);
        XXH3_128bits_update(state, value->data, value->length);
        bytes->len = 0;
    }
    XXH3_128bits_update(state, bytes->str, bytes->len);
}

uint64_t canonical_hash64(const CanonicalValue *values, size_t count)
{
    XXH3_state_t state;
    feed(&state, values, count);
    return XXH3_64bits_digest(&state);
}

XXH128_hash_t canonical_hash128(const CanonicalValue *values, size_t count)
{
    XXH3_state_t state;
    feed(&state, values, count);
    return XXH3_128bits_digest(&state);
}
