#include "checks/scan/reader_slots.h"

#include "common/work_owner.h"

/* How often a waiting thread looks whether the spare slot has come due. */
#define SPARE_POLL (100 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    const Db *db;
    const void *table;
} SlotHolder;

struct ReaderSlots {
    uint32_t count;
    GTimeSpan patience; /* 0: there is no spare */
    GMutex lock;
    GCond freed;
    GArray *holders;    /* SlotHolder */
    int64_t last_taken; /* when a slot other than the spare was */
};

ReaderSlots *reader_slots_new(uint32_t count)
{
    ReaderSlots *slots = g_new(ReaderSlots, 1);
    *slots = (ReaderSlots){.count = count, .holders = g_array_new(FALSE, FALSE, sizeof(SlotHolder))};
    return slots;
}

void reader_slots_free(ReaderSlots *slots)
{
    g_array_unref(slots->holders);
    g_free(slots);
}

void reader_slots_allow_spare(ReaderSlots *slots, GTimeSpan patience)
{
    slots->patience = patience;
}

static bool may_take_spare(const ReaderSlots *slots, const SlotHolder *wanting)
{
    if (slots->patience == 0 || slots->holders->len > slots->count ||
        g_get_monotonic_time() - slots->last_taken < slots->patience)
        return false;
    const SlotHolder *first = &g_array_index(slots->holders, SlotHolder, 0);
    bool one_table = true;
    bool one_server = true;
    for (guint i = 0; i < slots->holders->len; i++) {
        const SlotHolder *holder = &g_array_index(slots->holders, SlotHolder, i);
        if (holder->table == wanting->table)
            return false;
        one_table = one_table && holder->table == first->table;
        one_server = one_server && holder->db->server == first->db->server;
    }
    return one_table || (one_server && first->db->server != wanting->db->server);
}

bool reader_slots_take_within(ReaderSlots *slots, const Db *db, GTimeSpan timeout)
{
    const SlotHolder wanting = {.db = db, .table = work_owner()};
    const int64_t deadline = g_get_monotonic_time() + timeout;
    g_mutex_lock(&slots->lock);
    for (bool in_time = true; slots->holders->len >= slots->count && !may_take_spare(slots, &wanting) && in_time;)
        in_time = g_cond_wait_until(&slots->freed, &slots->lock, deadline);
    const bool is_free = slots->holders->len < slots->count;
    const bool taken = is_free || may_take_spare(slots, &wanting);
    if (is_free)
        slots->last_taken = g_get_monotonic_time();
    if (taken)
        g_array_append_val(slots->holders, wanting);
    g_mutex_unlock(&slots->lock);
    return taken;
}

void reader_slots_take(ReaderSlots *slots, const Db *db)
{
    for (bool taken = false; !taken;)
        taken = reader_slots_take_within(slots, db, SPARE_POLL);
}

void reader_slots_give(ReaderSlots *slots, const Db *db)
{
    g_mutex_lock(&slots->lock);
    for (guint i = 0; i < slots->holders->len; i++) {
        if (g_array_index(slots->holders, SlotHolder, i).db == db) {
            g_array_remove_index_fast(slots->holders, i);
            break;
        }
    }
    g_cond_broadcast(&slots->freed);
    g_mutex_unlock(&slots->lock);
}
