/* A set of key hashes in bounded memory: a one-hash Bloom filter. Unless it is exact, it has false positives. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct KeyFilter KeyFilter;

/* An exact filter also keeps each hash, and takes additions from one thread only. */
KeyFilter *key_filter_new(uint64_t most_keys, bool exact);
void key_filter_free(KeyFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeyFilter, key_filter_free)

void key_filter_add(KeyFilter *filter, uint64_t hash);
bool key_filter_has(const KeyFilter *filter, uint64_t hash);
