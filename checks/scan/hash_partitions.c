#include "checks/scan/hash_partitions.h"

enum { FIRST_CAPACITY = 128, CACHE_LINE = 64 };

HashPartitions *hash_partitions_new(Spill *spill)
{
    HashPartitions *partitions = g_new0(HashPartitions, 1);
    partitions->spill = spill;
    return partitions;
}

void hash_partitions_free(HashPartitions *partitions)
{
    if (partitions == NULL)
        return;
    for (size_t part = 0; part < HASH_PARTS; part++) {
        for (guint i = 0; i < hash_partitions_block_count(partitions, part); i++) {
            const Block *block = hash_partitions_block(partitions, part, i);
            if (block->data != NULL)
                resource_budget_release(partitions->spill->budget, block->length);
            g_free(block->data);
        }
        g_clear_pointer(&partitions->blocks[part], g_array_unref);
        g_free(partitions->open[part].data);
    }
    g_free(partitions);
}

static void append_blocks(HashPartitions *partitions, size_t part, const Block *blocks, guint count)
{
    if (partitions->blocks[part] == NULL)
        partitions->blocks[part] = g_array_new(FALSE, FALSE, sizeof(Block));
    g_array_append_vals(partitions->blocks[part], blocks, count);
}

bool hash_partitions_add_block(HashPartitions *partitions, size_t part, char *data, size_t length, GError **error)
{
    Block block = {.length = length};
    if (resource_budget_reserve(partitions->spill->budget, length)) {
        block.data = g_realloc(data, length);
    } else {
        block.offset = spill_reserve(partitions->spill, length);
        const bool written = spill_write(partitions->spill, block.offset, data, length, error);
        g_free(data);
        if (!written)
            return false;
    }
    append_blocks(partitions, part, &block, 1);
    partitions->bytes += length;
    return true;
}

static bool seal_part(HashPartitions *partitions, size_t part, GError **error)
{
    const OpenBlock open = partitions->open[part];
    if (open.length == 0)
        return true;
    partitions->open[part] = (OpenBlock){0};
    return hash_partitions_add_block(partitions, part, open.data, open.length, error);
}

/* A part's first block starts small, so that a small table takes little. */
static bool make_room(HashPartitions *partitions, size_t part, size_t size, GError **error)
{
    OpenBlock *open = &partitions->open[part];
    const size_t block_size = resource_budget_block_size(partitions->spill->budget);
    if (open->length + size > block_size && !seal_part(partitions, part, error))
        return false;
    const size_t wanted = partitions->blocks[part] != NULL ? block_size : MAX(4 * open->capacity, FIRST_CAPACITY);
    open->capacity = MAX(MIN(wanted, block_size), open->length + size);
    open->data = g_realloc(open->data, open->capacity);
    return true;
}

bool hash_partitions_add(HashPartitions *partitions, const char *key, size_t key_length, const char *payload,
                         size_t payload_length, GError **error)
{
    const size_t part = hash_bytes(key, key_length) % HASH_PARTS;
    OpenBlock *open = &partitions->open[part];
    const size_t most = 2 * MAX_VARINT_BYTES + key_length + payload_length;
    if (G_UNLIKELY(open->capacity - open->length < most) && !make_room(partitions, part, most, error))
        return false;
    char *at = varint_put(varint_put(open->data + open->length, key_length), payload_length);
    at = mempcpy(mempcpy(at, key, key_length), payload, payload_length);
    open->length = (size_t)(at - open->data);
    __builtin_prefetch(at + CACHE_LINE, 1); /* the CPU does not prefetch for 256 streams by itself */
    if (G_LIKELY(most <= FIRST_CAPACITY) || most < resource_budget_block_size(partitions->spill->budget))
        return true;
    /* An open block is not counted against the budget, so an oversized one is sealed at once. */
    return seal_part(partitions, part, error);
}

bool hash_partitions_seal(HashPartitions *partitions, GError **error)
{
    for (size_t part = 0; part < HASH_PARTS; part++)
        if (!seal_part(partitions, part, error))
            return false;
    return true;
}

void hash_partitions_absorb(HashPartitions *partitions, HashPartitions *other)
{
    for (size_t part = 0; part < HASH_PARTS; part++) {
        if (hash_partitions_block_count(other, part) > 0)
            append_blocks(partitions, part, hash_partitions_block(other, part, 0),
                          hash_partitions_block_count(other, part));
        g_clear_pointer(&other->blocks[part], g_array_unref);
    }
    partitions->bytes += other->bytes;
    other->bytes = 0;
}

bool hash_partitions_load_block(const HashPartitions *partitions, const Block *block, GString *out, GError **error)
{
    char *room = bytes_reserve(out, block->length);
    out->len += block->length;
    if (block->data == NULL)
        return spill_read(partitions->spill, block->offset, room, block->length, error);
    memcpy(room, block->data, block->length);
    return true;
}
