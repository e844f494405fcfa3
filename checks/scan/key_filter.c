#include "checks/scan/key_filter.h"

#include <stdatomic.h>

enum { BITS_PER_KEY = 32, MAX_KEYS = 1 << 20, WORD_BITS = 64 };

struct KeyFilter {
    _Atomic uint64_t *words;
    uint64_t mask;
    GHashTable *hashes; /* NULL unless it is exact */
};

KeyFilter *key_filter_new(uint64_t most_keys, bool exact)
{
    KeyFilter *filter = g_new(KeyFilter, 1);
    const uint64_t bits = UINT64_C(1) << g_bit_storage(MIN(most_keys, MAX_KEYS) * BITS_PER_KEY + WORD_BITS);
    *filter = (KeyFilter){
        .words = g_malloc0(bits / 8), .mask = bits - 1, .hashes = exact ? g_hash_table_new(NULL, NULL) : NULL};
    return filter;
}

void key_filter_free(KeyFilter *filter)
{
    if (filter == NULL)
        return;
    g_clear_pointer(&filter->hashes, g_hash_table_unref);
    g_free((void *)filter->words);
    g_free(filter);
}

void key_filter_add(KeyFilter *filter, uint64_t hash)
{
    filter->words[(hash & filter->mask) / WORD_BITS] |= UINT64_C(1) << hash % WORD_BITS;
    if (filter->hashes != NULL)
        g_hash_table_add(filter->hashes, GSIZE_TO_POINTER(hash));
}

bool key_filter_has(const KeyFilter *filter, uint64_t hash)
{
    return (filter->words[(hash & filter->mask) / WORD_BITS] >> hash % WORD_BITS & 1) &&
           (filter->hashes == NULL || g_hash_table_contains(filter->hashes, GSIZE_TO_POINTER(hash)));
}
