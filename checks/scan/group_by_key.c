/*
 * A partitioned hash join. Equal keys are in the same part on both sides, so each thread takes one part at a time,
 * loads it, and chains the records of each key through an open-addressing table. A part too large for a thread's
 * workspace goes to the external sort instead.
 */
#include "checks/scan/group_by_key.h"

#include "checks/scan/external_sort.h"
#include "common/interrupt.h"
#include "common/parallel.h"

enum { BYTES_WORTH_A_THREAD = 1 << 20 };

/* Offsets are into the loaded part; positions count from 1, so that 0 is none. */
typedef struct {
    uint32_t offset;
    uint32_t next; /* the position of another record of this key */
} ChainLink;

typedef struct {
    GString *bytes;
    size_t source_bytes;
    GArray *links;
    GArray *table; /* uint32_t: the position of a key's first record, by hash */
    GArray *firsts;
    GArray *records;
} Workspace;

typedef struct {
    HashPartitions *const *sides;
    KeyHandler handler;
    void *const *states;
    atomic_size_t next_part;
    GMutex lock;
    GError *error;
} GroupByKey;

static int compare_records(const void *a, const void *b)
{
    return record_order(a, b);
}

static KeyedRecord record_at(const Workspace *space, uint32_t offset)
{
    const char *at = space->bytes->str + offset;
    return record_take(&at, offset < space->source_bytes ? SOURCE : TARGET);
}

static bool load(Workspace *space, HashPartitions *const sides[SIDES], size_t part, GError **error)
{
    space->bytes->len = 0;
    for (Side side = SOURCE; side < SIDES; side++) {
        space->source_bytes = space->bytes->len;
        for (guint i = 0; i < hash_partitions_block_count(sides[side], part); i++)
            if (!hash_partitions_load_block(sides[side], hash_partitions_block(sides[side], part, i), space->bytes,
                                            error))
                return false;
    }
    return true;
}

static uint32_t count_records(const GString *bytes)
{
    uint32_t count = 0;
    for (const char *at = bytes->str; at < bytes->str + bytes->len; count++)
        record_take(&at, SOURCE);
    return count;
}

/* Chains the records of each key, and returns how many keys there are. */
static uint32_t link_records(Workspace *space)
{
    const uint32_t count = count_records(space->bytes);
    const uint32_t mask = (2U << g_bit_storage(count)) - 1;
    ChainLink *links = (ChainLink *)(void *)g_array_set_size(space->links, count + 1)->data;
    uint32_t *firsts = (uint32_t *)(void *)g_array_set_size(space->firsts, count)->data;
    uint32_t *table = memset(g_array_set_size(space->table, mask + 1)->data, 0, (mask + 1UL) * sizeof *table);
    uint32_t keys = 0;
    const char *at = space->bytes->str;
    for (uint32_t position = 1; position <= count; position++) {
        links[position] = (ChainLink){.offset = (uint32_t)(at - space->bytes->str)};
        const KeyedRecord record = record_take(&at, SOURCE);
        uint32_t slot = (uint32_t)(hash_bytes(record.key, record.key_length) / HASH_PARTS) & mask;
        for (; table[slot] != 0; slot = (slot + 1) & mask) {
            const KeyedRecord first = record_at(space, links[table[slot]].offset);
            if (first.key_length == record.key_length && memcmp(first.key, record.key, record.key_length) == 0)
                break;
        }
        if (table[slot] == 0) {
            table[slot] = firsts[keys++] = position;
        } else {
            links[position].next = links[table[slot]].next;
            links[table[slot]].next = position;
        }
    }
    return keys;
}

static bool emit_key(Workspace *space, uint32_t first, KeyHandler handler, void *state, GError **error)
{
    guint count = 0;
    for (uint32_t position = first; position != 0; position = g_array_index(space->links, ChainLink, position).next) {
        if (G_UNLIKELY(count == space->records->len))
            g_array_set_size(space->records, 2 * count + 2);
        g_array_index(space->records, KeyedRecord, count++) =
            record_at(space, g_array_index(space->links, ChainLink, position).offset);
    }
    KeyedRecord *records = (KeyedRecord *)(void *)space->records->data;
    if (count > 2 || (count == 2 && record_order(&records[0], &records[1]) > 0))
        qsort(records, count, sizeof *records, compare_records);
    return handler(state, records, count, true, error);
}

static bool group_part(const GroupByKey *grouping, Workspace *space, size_t part, void *state, GError **error)
{
    uint64_t bytes = 0;
    for (Side side = SOURCE; side < SIDES; side++)
        for (guint i = 0; i < hash_partitions_block_count(grouping->sides[side], part); i++)
            bytes += hash_partitions_block(grouping->sides[side], part, i)->length;
    if (bytes == 0)
        return true;
    if (!interrupt_sleep(0, error))
        return false;
    if (bytes > resource_budget_workspace(grouping->sides[SOURCE]->spill->budget))
        return external_sort_part(grouping->sides, part, grouping->handler, state, error);
    if (!load(space, grouping->sides, part, error))
        return false;
    const uint32_t keys = link_records(space);
    for (uint32_t i = 0; i < keys; i++)
        if (!emit_key(space, g_array_index(space->firsts, uint32_t, i), grouping->handler, state, error))
            return false;
    return true;
}

static void group_parts(void *context, size_t thread)
{
    GroupByKey *grouping = context;
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(ChainLink));
    g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) firsts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(KeyedRecord));
    Workspace space = {.bytes = bytes, .links = links, .table = table, .firsts = firsts, .records = records};
    g_autoptr(GError) error = NULL;
    Slots *slots = &grouping->sides[SOURCE]->spill->budget->matchers;
    slots_take(slots);
    for (size_t part = 0; error == NULL && (part = grouping->next_part++) < HASH_PARTS;)
        if (!group_part(grouping, &space, part, grouping->states[thread], &error))
            grouping->next_part = HASH_PARTS;
    slots_give(slots);

    g_mutex_lock(&grouping->lock);
    if (grouping->error == NULL)
        grouping->error = g_steal_pointer(&error);
    g_mutex_unlock(&grouping->lock);
}

bool group_by_key(HashPartitions *const sides[SIDES], KeyHandler handler, void *const *states, size_t threads,
                  GError **error)
{
    GroupByKey grouping = {.sides = sides, .handler = handler, .states = states};
    parallel_for(threads, threads, group_parts, &grouping);
    if (grouping.error == NULL)
        return true;
    g_propagate_error(error, grouping.error);
    return false;
}

size_t group_by_key_threads(HashPartitions *const sides[SIDES])
{
    const uint64_t worth = 1 + (sides[SOURCE]->bytes + sides[TARGET]->bytes) / BYTES_WORTH_A_THREAD;
    return MIN(worth, resource_budget_match_threads(sides[SOURCE]->spill->budget));
}
