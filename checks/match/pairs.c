#include "checks/match/pairs.h"

#include "checks/scan/encoder.h"

/*
 * Rows come in order of their digests, which mixes the sides evenly. A row that has waited behind this many others
 * of its own side is therefore one of a surplus, and moves on.
 */
enum { MAX_WAITING_ROWS = 20000, MAX_WAITING_BYTES = 16 << 20 };

typedef enum { STAGE_IDENTICAL, STAGE_HASHED_ALIKE, STAGE_SAME_KEY, STAGES } Stage;

typedef struct {
    Side side;
    int64_t count;
    size_t length;
    char payload[];
} Waiting;

/* Its rows are all of one side. */
typedef struct {
    GQueue rows;
    size_t bytes;
} Queue;

typedef struct {
    const PairListener *listener;
    const Record *key;
    Queue queues[STAGES];
    DetailHead head; /* of the last row */
    GString *outside;
} Pairer;

static bool tell(const Pairer *pairer, const Waiting *one, const Waiting *other, int64_t count, GError **error)
{
    Pair pair = {.key = pairer->key, .outside = pairer->outside->len > 0 ? pairer->outside->str : NULL, .count = count};
    pair.row[one->side] = one->payload;
    pair.row[!one->side] = other != NULL ? other->payload : NULL;
    return pairer->listener->pair(pairer->listener->context, &pair, error);
}

static Waiting *take_oldest(Queue *queue)
{
    Waiting *oldest = g_queue_pop_head(&queue->rows);
    queue->bytes -= oldest->length;
    return oldest;
}

/* Takes over `row`. */
static bool offer(Pairer *pairer, Stage stage, Waiting *row, GError **error)
{
    g_autofree Waiting *owned = row;
    if (stage == STAGES)
        return tell(pairer, row, NULL, row->count, error);
    Queue *queue = &pairer->queues[stage];
    for (Waiting *other = NULL;
         row->count > 0 && (other = g_queue_peek_head(&queue->rows)) != NULL && other->side != row->side;) {
        const int64_t count = MIN(row->count, other->count);
        if (stage != STAGE_IDENTICAL && !tell(pairer, row, other, count, error))
            return false;
        row->count -= count;
        other->count -= count;
        if (other->count == 0)
            g_free(take_oldest(queue));
    }
    if (row->count == 0)
        return true;
    if (stage == STAGE_IDENTICAL && queue->rows.length > 0) {
        ((Waiting *)g_queue_peek_head(&queue->rows))->count += row->count;
        return true;
    }
    queue->bytes += row->length;
    g_queue_push_tail(&queue->rows, g_steal_pointer(&owned));
    const bool crowded =
        queue->rows.length > MAX_WAITING_ROWS || (queue->rows.length > 64 && queue->bytes > MAX_WAITING_BYTES);
    return !crowded || offer(pairer, stage + 1, take_oldest(queue), error);
}

/* No more partners can come at this stage or those before it. */
static bool close_stages(Pairer *pairer, Stage last, GError **error)
{
    for (Stage stage = 0; stage <= last; stage++)
        while (pairer->queues[stage].rows.length > 0)
            if (!offer(pairer, stage + 1, take_oldest(&pairer->queues[stage]), error))
                return false;
    return true;
}

static bool add_record(Pairer *pairer, const Record *record, GError **error)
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
    if ((!identical && !close_stages(pairer, hashed_alike ? STAGE_IDENTICAL : STAGE_HASHED_ALIKE, error)) ||
        (listener->row != NULL && !listener->row(listener->context, record, error)))
        return false;
    Waiting *row = g_malloc(sizeof *row + record->payload_length);
    *row = (Waiting){record->side, 1, record->payload_length};
    memcpy(row->payload, record->payload, record->payload_length);
    return offer(pairer, STAGE_IDENTICAL, row, error);
}

static bool pair_records(void *state, const Record *records, size_t count, bool last, GError **error)
{
    Pairer *pairer = state;
    const PairListener *listener = pairer->listener;
    pairer->key = records;
    for (size_t i = 0; i < count; i++)
        if (!add_record(pairer, &records[i], error))
            return false;
    if (!last)
        return true;
    const bool ok = close_stages(pairer, STAGE_SAME_KEY, error) &&
                    (listener->end_key == NULL || listener->end_key(listener->context, error));
    pairer->outside->len = 0;
    return ok;
}

bool pairs_visit(Pile *const piles[SIDES], const PairListener *listener, GError **error)
{
    g_autoptr(GString) outside = g_string_new(NULL);
    Pairer pairer = {.listener = listener, .outside = outside};
    void *const state = &pairer;
    const bool ok = piles_visit(piles, pair_records, &state, 1, error);
    for (Stage stage = 0; stage < STAGES; stage++)
        g_queue_clear_full(&pairer.queues[stage].rows, g_free);
    return ok;
}
