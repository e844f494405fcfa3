/*
 * A key's rows arrive sorted by digest, and pass through three queues. In each, a row pairs with a waiting row of the
 * other side: first an identical one, then one that is equal in the hashed columns, then any. A row that finds no
 * partner moves to the next queue, and after the last it is missing or extra.
 */
#include "checks/match/pairs.h"

#include "checks/scan/encoder.h"

/*
 * These bound the memory for a key with very many rows. Digest order mixes the sides evenly, so a row with this many of
 * its own side behind it is part of a surplus, and moves to the next queue early.
 */
enum { MAX_PENDING_ROWS = 20000, MAX_PENDING_BYTES = 16 << 20 };

typedef enum { STAGE_IDENTICAL, STAGE_HASHED_ALIKE, STAGE_SAME_KEY, STAGES } PairingStage;

typedef struct {
    Side side;
    int64_t count;
    size_t length;
    char payload[];
} PendingRow;

/* Its rows are all of one side. */
typedef struct {
    GQueue rows;
    size_t bytes;
} PendingQueue;

typedef struct {
    const PairListener *listener;
    const KeyedRecord *key;
    PendingQueue queues[STAGES];
    DetailHead head; /* of the last row */
    GString *outside;
} RowPairer;

static bool emit_pair(const RowPairer *pairer, const PendingRow *one, const PendingRow *other, int64_t count,
                      GError **error)
{
    RowPair pair = {
        .key = pairer->key, .outside = pairer->outside->len > 0 ? pairer->outside->str : NULL, .count = count};
    pair.row[one->side] = one->payload;
    pair.row[!one->side] = other != NULL ? other->payload : NULL;
    return pairer->listener->pair(pairer->listener->context, &pair, error);
}

static PendingRow *take_oldest(PendingQueue *queue)
{
    PendingRow *oldest = g_queue_pop_head(&queue->rows);
    queue->bytes -= oldest->length;
    return oldest;
}

/* Takes over `row`. */
static bool offer(RowPairer *pairer, PairingStage stage, PendingRow *row, GError **error)
{
    g_autofree PendingRow *owned = row;
    if (stage == STAGES)
        return emit_pair(pairer, row, NULL, row->count, error);
    PendingQueue *queue = &pairer->queues[stage];
    for (PendingRow *other = NULL;
         row->count > 0 && (other = g_queue_peek_head(&queue->rows)) != NULL && other->side != row->side;) {
        const int64_t count = MIN(row->count, other->count);
        if (stage != STAGE_IDENTICAL && !emit_pair(pairer, row, other, count, error))
            return false;
        row->count -= count;
        other->count -= count;
        if (other->count == 0)
            g_free(take_oldest(queue));
    }
    if (row->count == 0)
        return true;
    if (stage == STAGE_IDENTICAL && queue->rows.length > 0) {
        ((PendingRow *)g_queue_peek_head(&queue->rows))->count += row->count;
        return true;
    }
    queue->bytes += row->length;
    g_queue_push_tail(&queue->rows, g_steal_pointer(&owned));
    const bool crowded =
        queue->rows.length > MAX_PENDING_ROWS || (queue->rows.length > 64 && queue->bytes > MAX_PENDING_BYTES);
    if (!crowded)
        return true;
    return offer(pairer, stage + 1, take_oldest(queue), error);
}

/* No more partners can come at this stage or those before it. */
static bool close_stages(RowPairer *pairer, PairingStage last, GError **error)
{
    for (PairingStage stage = 0; stage <= last; stage++)
        while (pairer->queues[stage].rows.length > 0)
            if (!offer(pairer, stage + 1, take_oldest(&pairer->queues[stage]), error))
                return false;
    return true;
}

static bool add_record(RowPairer *pairer, const KeyedRecord *record, GError **error)
{
    const DetailHead *head = (const DetailHead *)record->payload;
    if (!head->inside) {
        pairer->outside->len = 0;
        bytes_add(pairer->outside, record->payload, record->payload_length);
        return true;
    }
    const bool hashed_alike = memcmp(head->hashed, pairer->head.hashed, DIGEST_BYTES) == 0;
    const bool identical = hashed_alike && memcmp(head->measured, pairer->head.measured, DIGEST_BYTES) == 0;
    pairer->head = *head;
    const PairListener *listener = pairer->listener;
    if (!identical && !close_stages(pairer, hashed_alike ? STAGE_IDENTICAL : STAGE_HASHED_ALIKE, error))
        return false;
    if (!listener->row(listener->context, record, error))
        return false;
    PendingRow *row = g_malloc(sizeof *row + record->payload_length);
    *row = (PendingRow){.side = record->side, .count = 1, .length = record->payload_length};
    memcpy(row->payload, record->payload, record->payload_length);
    return offer(pairer, STAGE_IDENTICAL, row, error);
}

static bool pair_records(void *state, const KeyedRecord *records, size_t count, bool last, GError **error)
{
    RowPairer *pairer = state;
    const PairListener *listener = pairer->listener;
    pairer->key = records;
    for (size_t i = 0; i < count; i++)
        if (!add_record(pairer, &records[i], error))
            return false;
    if (!last)
        return true;
    if (!close_stages(pairer, STAGE_SAME_KEY, error))
        return false;
    pairer->outside->len = 0;
    return listener->end_key(listener->context, error);
}

bool pair_rows(HashPartitions *const sides[SIDES], const PairListener *listener, GError **error)
{
    g_autoptr(GString) outside = g_string_new(NULL);
    RowPairer pairer = {.listener = listener, .outside = outside};
    void *const state = &pairer;
    const bool ok = group_by_key(sides, pair_records, &state, 1, error);
    for (PairingStage stage = 0; stage < STAGES; stage++)
        g_queue_clear_full(&pairer.queues[stage].rows, g_free);
    return ok;
}
