/* Records of a key and a payload, split into parts by a hash of the key, and spilled past the memory budget. */
#pragma once

#include "checks/model/spec.h"
#include "checks/scan/spill.h"
#include "checks/values/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { PILE_PARTS = 256 };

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
    OpenBlock open[PILE_PARTS];
    GArray *blocks[PILE_PARTS]; /* Block; NULL for none */
} Pile;

typedef struct {
    const char *key;
    const char *payload;
    uint32_t key_length;
    uint32_t payload_length;
    Side side;
} Record;

static inline uint64_t pile_hash(const char *key, size_t length)
{
    return XXH3_64bits(key, length);
}

/* Reads a record of a block, and moves past it. */
static inline Record record_take(const char **at, Side side)
{
    Record record = {.side = side};
    record.key_length = (uint32_t)varint_take(at);
    record.payload_length = (uint32_t)varint_take(at);
    record.key = *at;
    record.payload = record.key + record.key_length;
    *at = record.payload + record.payload_length;
    return record;
}

Pile *pile_new(Spill *spill);
void pile_free(Pile *pile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pile, pile_free)

MUST_CHECK bool pile_add(Pile *pile, const char *key, size_t key_length, const char *payload, size_t payload_length,
                         GError **error);

/* Moves what was added into `blocks`, where it can be read. */
MUST_CHECK bool pile_seal(Pile *pile, GError **error);

/* Takes over `data`, a block of that part. */
MUST_CHECK bool pile_add_block(Pile *pile, size_t part, char *data, size_t length, GError **error);

/* Empties a sealed pile into another. */
void pile_absorb(Pile *pile, Pile *other);

/* Appends a block's bytes. */
MUST_CHECK bool pile_load_block(const Pile *pile, const Block *block, GString *out, GError **error);

static inline guint pile_block_count(const Pile *pile, size_t part)
{
    return pile->blocks[part] != NULL ? pile->blocks[part]->len : 0;
}

static inline const Block *pile_block(const Pile *pile, size_t part, guint position)
{
    return &g_array_index(pile->blocks[part], Block, position);
}
