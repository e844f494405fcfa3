/* Brings together the records that the two sides have under each key, in bounded memory. */
#pragma once

#include "checks/scan/hash_partitions.h"

/*
 * Gets the records of one key from both sides, in record_order(). A key with very many comes in several calls;
 * `last` marks the final one. The records live until it returns.
 */
typedef bool (*KeyHandler)(void *state, const KeyedRecord *records, size_t count, bool last, GError **error);

/* Keys come in no set order, on one thread for each of `states`. */
MUST_CHECK bool group_by_key(HashPartitions *const sides[SIDES], KeyHandler handler, void *const *states,
                             size_t threads, GError **error);

/* How many threads are worth starting for this many records. */
size_t group_by_key_threads(HashPartitions *const sides[SIDES]);

static inline int record_compare_payloads(const KeyedRecord *a, const KeyedRecord *b)
{
    return bytes_compare(a->payload, a->payload_length, b->payload, b->payload_length);
}

/* By payload, then by side, so that sorting in memory and on disk give the same order. */
static inline int record_order(const KeyedRecord *a, const KeyedRecord *b)
{
    const int order = record_compare_payloads(a, b);
    return order != 0 ? order : (int)a->side - (int)b->side;
}
