/* An external sort, for a part that holds a huge table's share or one key many times over. */
#include "checks/scan/group_by_key.h"
#include "common/interrupt.h"

enum { MIN_READ = 4 << 10, RECORDS_BETWEEN_POLLS = 1 << 16 };

/* Sorted records of one side in the spill file, and a window on them. */
typedef struct {
    uint64_t offset;
    uint64_t left;
    GString *window;
    size_t position;
    Record record;
} Run;

typedef struct {
    Spill *spill;
    GPtrArray *runs; /* a heap, once they are all written */
    size_t read_size;
} Merge;

static void run_free(gpointer data)
{
    bytes_free(((Run *)data)->window);
    g_free(data);
}

static int compare_records(gconstpointer a, gconstpointer b)
{
    const Record *first = a;
    const Record *second = b;
    const int order = bytes_compare(first->key, first->key_length, second->key, second->key_length);
    return order != 0 ? order : record_order(first, second);
}

static bool write_run(Merge *merge, GString *bytes, Side side, GError **error)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    for (const char *at = bytes->str; at < bytes->str + bytes->len;) {
        const Record record = record_take(&at, side);
        g_array_append_val(records, record);
    }
    g_array_sort(records, compare_records);
    g_autoptr(GString) sorted = g_string_sized_new(bytes->len);
    for (guint i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        bytes_add_varint(sorted, record->key_length);
        bytes_add_varint(sorted, record->payload_length);
        bytes_add(sorted, record->key, (size_t)record->key_length + record->payload_length);
    }
    Run *run = g_new(Run, 1);
    *run = (Run){spill_reserve(merge->spill, sorted->len), sorted->len, g_string_new(NULL), 0, {.side = side}};
    g_ptr_array_add(merge->runs, run);
    bytes->len = 0;
    return interrupt_sleep(0, error) && spill_write(merge->spill, run->offset, sorted->str, sorted->len, error);
}

static bool write_runs(Merge *merge, const Pile *pile, size_t part, Side side, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const guint count = pile_block_count(pile, part);
    for (guint i = 0; i < count; i++) {
        if (!pile_load_block(pile, pile_block(pile, part, i), bytes, error))
            return false;
        if ((i + 1 == count || bytes->len >= engine_workspace(merge->spill->engine) / 2) &&
            !write_run(merge, bytes, side, error))
            return false;
    }
    return true;
}

/* Makes the window hold `size` unread bytes, or all that the run has left. */
static bool fill(const Merge *merge, Run *run, size_t size, GError **error)
{
    const size_t unread = run->window->len - run->position;
    if (unread >= size || run->left == 0)
        return true;
    memmove(run->window->str, run->window->str + run->position, unread);
    run->position = 0;
    run->window->len = unread;
    const size_t length = MIN(MAX(size - unread, merge->read_size), run->left);
    if (!spill_read(merge->spill, run->offset, bytes_reserve(run->window, length), length, error))
        return false;
    run->window->len += length;
    run->offset += length;
    run->left -= length;
    return true;
}

/* At the run's end, the record's key is NULL. */
static bool advance(const Merge *merge, Run *run, GError **error)
{
    run->record.key = NULL;
    if (!fill(merge, run, 2 * MAX_VARINT_BYTES, error))
        return false;
    if (run->position == run->window->len)
        return true;
    const char *at = run->window->str + run->position;
    const uint64_t key_length = varint_take(&at);
    if (!fill(merge, run, 2 * MAX_VARINT_BYTES + key_length + varint_take(&at), error))
        return false;
    at = run->window->str + run->position;
    run->record = record_take(&at, run->record.side);
    run->position = (size_t)(at - run->window->str);
    return true;
}

static int compare_runs(gconstpointer a, gconstpointer b)
{
    return compare_records(&(*(Run *const *)a)->record, &(*(Run *const *)b)->record);
}

static void sift_down(GPtrArray *heap)
{
    gpointer *runs = heap->pdata;
    for (guint parent = 0, child = 1; child < heap->len; parent = child, child = 2 * child + 1) {
        child += child + 1 < heap->len && compare_runs(&runs[child + 1], &runs[child]) < 0;
        if (compare_runs(&runs[parent], &runs[child]) <= 0)
            break;
        gpointer moved = runs[parent];
        runs[parent] = runs[child];
        runs[child] = moved;
    }
}

static bool continues_key(const Merge *merge, const Record *record)
{
    if (merge->runs->len == 0)
        return false;
    const Run *next = merge->runs->pdata[0];
    return bytes_compare(next->record.key, next->record.key_length, record->key, record->key_length) == 0;
}

/* Each record is copied, since whether it is its key's last shows only once its run has moved on. */
static bool drain(Merge *merge, Visitor visitor, void *state, GError **error)
{
    g_autoptr(GString) copy = g_string_new(NULL);
    for (uint64_t count = 1; merge->runs->len > 0; count++) {
        Run *run = merge->runs->pdata[0];
        Record record = run->record;
        copy->len = 0;
        bytes_add(copy, record.key, (size_t)record.key_length + record.payload_length);
        record.key = copy->str;
        record.payload = copy->str + record.key_length;
        if (!advance(merge, run, error) || (count % RECORDS_BETWEEN_POLLS == 0 && !interrupt_sleep(0, error)))
            return false;
        if (run->record.key == NULL)
            g_ptr_array_remove_index_fast(merge->runs, 0);
        sift_down(merge->runs);
        if (!visitor(state, &record, 1, !continues_key(merge, &record), error))
            return false;
    }
    return true;
}

bool piles_merge_part(Pile *const piles[SIDES], size_t part, Visitor visitor, void *state, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(run_free);
    g_autoptr(Spill) spill = spill_new(piles[SOURCE]->spill->engine);
    Merge merge = {spill, runs, 0};
    for (Side side = SOURCE; side < SIDES; side++)
        if (!write_runs(&merge, piles[side], part, side, error))
            return false;
    merge.read_size = MAX(engine_workspace(spill->engine) / MAX(runs->len, 1), MIN_READ);
    for (guint i = 0; i < runs->len; i++)
        if (!advance(&merge, runs->pdata[i], error))
            return false;
    g_ptr_array_sort(runs, compare_runs);
    return drain(&merge, visitor, state, error);
}
