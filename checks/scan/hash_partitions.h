/*
 * Records of a key and a payload, split into parts by a hash of the key. Each part fills an open block; a full one is
 * sealed, and then stays in memory if the budget allows, or else goes to the spill file.
 */
#pragma once

#include "checks/model/spec.h"
#include "checks/scan/spill.h"
#include "checks/values/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HASH_PARTS = 256 };

/* Whole records, one after another: both lengths, the key, the payload. */
typedef struct {
    char *data; /* NULL if it is in the spill file */
    uint64_t offset;
    size_t length;
} Block;

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} OpenBlock;

typedef struct {
    Spill *spill;
    uint64_t bytes; /* in `blocks` */
    OpenBlock open[HASH_PARTS];
    GArray *blocks[HASH_PARTS]; /* Block; NULL for none */
} HashPartitions;

typedef struct {
    const char *key;
    const char *payload;
    uint32_t key_length;
    uint32_t payload_length;
    Side side;
} KeyedRecord;

static inline uint64_t hash_bytes(const char *key, size_t length)
{
    return XXH3_64bits(key, length);
}

/* Reads a record of a block, and moves past it. */
static inline KeyedRecord record_take(const char **at, Side side)
{
    KeyedRecord record = {.side = side};
    record.key_length = (uint32_t)varint_take(at);
    record.payload_length = (uint32_t)varint_take(at);
    record.key = *at;
    record.payload = record.key + record.key_length;
    *at = record.payload + record.payload_length;
    return record;
}

HashPartitions *hash_partitions_new(Spill *spill);
void hash_partitions_free(HashPartitions *partitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HashPartitions, hash_partitions_free)

MUST_CHECK bool hash_partitions_add(HashPartitions *partitions, const char *key, size_t key_length, const char *payload,
                                    size_t payload_length, GError **error);

/* Moves what was added into `blocks`, where it can be read. */
MUST_CHECK bool hash_partitions_seal(HashPartitions *partitions, GError **error);

/* Takes over `data`, a block of that part. */
MUST_CHECK bool hash_partitions_add_block(HashPartitions *partitions, size_t part, char *data, size_t length,
                                          GError **error);

/* Moves the blocks of `other`, which is sealed. */
void hash_partitions_absorb(HashPartitions *partitions, HashPartitions *other);

/* Appends a block's bytes. */
MUST_CHECK bool hash_partitions_load_block(const HashPartitions *partitions, const Block *block, GString *out,
                                           GError **error);

static inline guint hash_partitions_block_count(const HashPartitions *partitions, size_t part)
{
    return partitions->blocks[part] != NULL ? partitions->blocks[part]->len : 0;
}

static inline const Block *hash_partitions_block(const HashPartitions *partitions, size_t part, guint position)
{
    return &g_array_index(partitions->blocks[part], Block, position);
}
