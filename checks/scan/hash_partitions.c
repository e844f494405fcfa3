#include "checks/scan/hash_partitions.h"

enum { FIRST_CAPACITY = 128, CACHE_LINE = 64 };

Pile *pile_new(Spill *spill)
{
    Pile *pile = g_new0(Pile, 1);
    pile->spill = spill;
    return pile;
}

void pile_free(Pile *pile)
{
    if (pile == NULL)
        return;
    for (size_t part = 0; part < PILE_PARTS; part++) {
        for (guint i = 0; i < pile_block_count(pile, part); i++) {
            const Block *block = pile_block(pile, part, i);
            if (block->data != NULL)
                engine_unhold(pile->spill->engine, block->length);
            g_free(block->data);
        }
        g_clear_pointer(&pile->blocks[part], g_array_unref);
        g_free(pile->open[part].data);
    }
    g_free(pile);
}

static void append_blocks(Pile *pile, size_t part, const Block *blocks, guint count)
{
    if (pile->blocks[part] == NULL)
        pile->blocks[part] = g_array_new(FALSE, FALSE, sizeof(Block));
    g_array_append_vals(pile->blocks[part], blocks, count);
}

bool pile_add_block(Pile *pile, size_t part, char *data, size_t length, GError **error)
{
    Block block = {.length = length};
    if (engine_hold(pile->spill->engine, length)) {
        block.data = g_realloc(data, length);
    } else {
        block.offset = spill_reserve(pile->spill, length);
        const bool written = spill_write(pile->spill, block.offset, data, length, error);
        g_free(data);
        if (!written)
            return false;
    }
    append_blocks(pile, part, &block, 1);
    pile->bytes += length;
    return true;
}

static bool seal_part(Pile *pile, size_t part, GError **error)
{
    const OpenBlock open = pile->open[part];
    if (open.length == 0)
        return true;
    pile->open[part] = (OpenBlock){0};
    return pile_add_block(pile, part, open.data, open.length, error);
}

/* A part's first block starts small, so that a small table takes little. */
static bool make_room(Pile *pile, size_t part, size_t size, GError **error)
{
    OpenBlock *open = &pile->open[part];
    const size_t block_size = engine_block_size(pile->spill->engine);
    if (open->length + size > block_size && !seal_part(pile, part, error))
        return false;
    const size_t wanted = pile->blocks[part] != NULL ? block_size : MAX(4 * open->capacity, FIRST_CAPACITY);
    open->capacity = MAX(MIN(wanted, block_size), open->length + size);
    open->data = g_realloc(open->data, open->capacity);
    return true;
}

bool pile_add(Pile *pile, const char *key, size_t key_length, const char *payload, size_t payload_length,
              GError **error)
{
    const size_t part = pile_hash(key, key_length) % PILE_PARTS;
    OpenBlock *open = &pile->open[part];
    const size_t most = 2 * MAX_VARINT_BYTES + key_length + payload_length;
    if (G_UNLIKELY(open->capacity - open->length < most) && !make_room(pile, part, most, error))
        return false;
    char *at = varint_put(varint_put(open->data + open->length, key_length), payload_length);
    at = mempcpy(mempcpy(at, key, key_length), payload, payload_length);
    open->length = (size_t)(at - open->data);
    __builtin_prefetch(at + CACHE_LINE, 1); /* the hardware cannot follow so many streams */
    /* A record larger than a block must not wait outside the budget. */
    return G_LIKELY(most <= FIRST_CAPACITY) || most < engine_block_size(pile->spill->engine) ||
           seal_part(pile, part, error);
}

bool pile_seal(Pile *pile, GError **error)
{
    for (size_t part = 0; part < PILE_PARTS; part++)
        if (!seal_part(pile, part, error))
            return false;
    return true;
}

void pile_absorb(Pile *pile, Pile *other)
{
    for (size_t part = 0; part < PILE_PARTS; part++) {
        if (pile_block_count(other, part) > 0)
            append_blocks(pile, part, pile_block(other, part, 0), pile_block_count(other, part));
        g_clear_pointer(&other->blocks[part], g_array_unref);
    }
    pile->bytes += other->bytes;
    other->bytes = 0;
}

bool pile_load_block(const Pile *pile, const Block *block, GString *out, GError **error)
{
    char *room = bytes_reserve(out, block->length);
    out->len += block->length;
    if (block->data == NULL)
        return spill_read(pile->spill, block->offset, room, block->length, error);
    memcpy(room, block->data, block->length);
    return true;
}
