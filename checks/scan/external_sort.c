/*
 * A merge sort through a temporary file: each workspace of records is sorted and written as a run, and a heap then
 * merges all the runs in one pass.
 */
#include "checks/scan/external_sort.h"

#include "common/interrupt.h"

enum { MIN_READ = 4 << 10, RECORDS_BETWEEN_POLLS = 1 << 16 };

/* Sorted records of one side in the spill file, and a window on them. */
typedef struct {
    uint64_t offset;
    uint64_t left;
    GString *window;
    size_t position;
    KeyedRecord record;
} SortedRun;

typedef struct {
    Spill *spill;
    GPtrArray *runs; /* a heap, once they are all written */
    size_t read_size;
} ExternalSort;

static void run_free(gpointer data)
{
    bytes_free(((SortedRun *)data)->window);
    g_free(data);
}

static int compare_records(gconstpointer a, gconstpointer b)
{
    const KeyedRecord *first = a;
    const KeyedRecord *second = b;
    const int order = bytes_compare(first->key, first->key_length, second->key, second->key_length);
    return order != 0 ? order : record_order(first, second);
}

static bool write_run(ExternalSort *sort, GString *bytes, Side side, GError **error)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(KeyedRecord));
    for (const char *at = bytes->str; at < bytes->str + bytes->len;) {
        const KeyedRecord record = record_take(&at, side);
        g_array_append_val(records, record);
    }
    g_array_sort(records, compare_records);
    g_autoptr(GString) sorted = g_string_sized_new(bytes->len);
    for (guint i = 0; i < records->len; i++) {
        const KeyedRecord *record = &g_array_index(records, KeyedRecord, i);
        bytes_add_varint(sorted, record->key_length);
        bytes_add_varint(sorted, record->payload_length);
        bytes_add(sorted, record->key, (size_t)record->key_length + record->payload_length);
    }
    SortedRun *run = g_new(SortedRun, 1);
    *run = (SortedRun){.offset = spill_reserve(sort->spill, sorted->len),
                       .left = sorted->len,
                       .window = g_string_new(NULL),
                       .record = {.side = side}};
    g_ptr_array_add(sort->runs, run);
    bytes->len = 0;
    if (!interrupt_sleep(0, error))
        return false;
    return spill_write(sort->spill, run->offset, sorted->str, sorted->len, error);
}

static bool write_runs(ExternalSort *sort, const HashPartitions *partitions, size_t part, Side side, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const guint count = hash_partitions_block_count(partitions, part);
    for (guint i = 0; i < count; i++) {
        if (!hash_partitions_load_block(partitions, hash_partitions_block(partitions, part, i), bytes, error))
            return false;
        if ((i + 1 == count || bytes->len >= resource_budget_workspace(sort->spill->budget) / 2) &&
            !write_run(sort, bytes, side, error))
            return false;
    }
    return true;
}

/* Makes the window hold `size` unread bytes, or all that the run has left. */
static bool fill(const ExternalSort *sort, SortedRun *run, size_t size, GError **error)
{
    const size_t unread = run->window->len - run->position;
    if (unread >= size || run->left == 0)
        return true;
    memmove(run->window->str, run->window->str + run->position, unread);
    run->position = 0;
    run->window->len = unread;
    const size_t length = MIN(MAX(size - unread, sort->read_size), run->left);
    if (!spill_read(sort->spill, run->offset, bytes_reserve(run->window, length), length, error))
        return false;
    run->window->len += length;
    run->offset += length;
    run->left -= length;
    return true;
}

/* At the run's end, the record's key is NULL. */
static bool advance(const ExternalSort *sort, SortedRun *run, GError **error)
{
    run->record.key = NULL;
    if (!fill(sort, run, 2 * MAX_VARINT_BYTES, error))
        return false;
    if (run->position == run->window->len)
        return true;
    const char *at = run->window->str + run->position;
    const uint64_t key_length = varint_take(&at);
    if (!fill(sort, run, 2 * MAX_VARINT_BYTES + key_length + varint_take(&at), error))
        return false;
    at = run->window->str + run->position;
    run->record = record_take(&at, run->record.side);
    run->position = (size_t)(at - run->window->str);
    return true;
}

static int compare_runs(gconstpointer a, gconstpointer b)
{
    return compare_records(&(*(SortedRun *const *)a)->record, &(*(SortedRun *const *)b)->record);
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

static bool continues_key(const ExternalSort *sort, const KeyedRecord *record)
{
    if (sort->runs->len == 0)
        return false;
    const SortedRun *next = sort->runs->pdata[0];
    return bytes_compare(next->record.key, next->record.key_length, record->key, record->key_length) == 0;
}

/* Each record is copied, because its run must advance before we know whether it is its key's last. */
static bool drain(ExternalSort *sort, KeyHandler handler, void *state, GError **error)
{
    g_autoptr(GString) copy = g_string_new(NULL);
    for (uint64_t count = 1; sort->runs->len > 0; count++) {
        SortedRun *run = sort->runs->pdata[0];
        KeyedRecord record = run->record;
        copy->len = 0;
        bytes_add(copy, record.key, (size_t)record.key_length + record.payload_length);
        record.key = copy->str;
        record.payload = copy->str + record.key_length;
        if (!advance(sort, run, error))
            return false;
        if (count % RECORDS_BETWEEN_POLLS == 0 && !interrupt_sleep(0, error))
            return false;
        if (run->record.key == NULL)
            g_ptr_array_remove_index_fast(sort->runs, 0);
        sift_down(sort->runs);
        if (!handler(state, &record, 1, !continues_key(sort, &record), error))
            return false;
    }
    return true;
}

bool external_sort_part(HashPartitions *const sides[SIDES], size_t part, KeyHandler handler, void *state,
                        GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(run_free);
    g_autoptr(Spill) spill = spill_new(sides[SOURCE]->spill->budget);
    ExternalSort sort = {.spill = spill, .runs = runs};
    for (Side side = SOURCE; side < SIDES; side++)
        if (!write_runs(&sort, sides[side], part, side, error))
            return false;
    sort.read_size = MAX(resource_budget_workspace(spill->budget) / MAX(runs->len, 1), MIN_READ);
    for (guint i = 0; i < runs->len; i++)
        if (!advance(&sort, runs->pdata[i], error))
            return false;
    g_ptr_array_sort(runs, compare_runs);
    return drain(&sort, handler, state, error);
}
