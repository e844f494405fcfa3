#include "service/history/outbox_sends.h"

#include "service/history/record_reader.h"

#define SELECT_SENDS                                                                                                   \
    "SELECT channel, event, created_at, finished_at, attempts, error, dropped_by, drop_reason, outcome FROM outbox"

static DeliveryOutcome outcome_of(const char *stored, const char *error)
{
    if (!stored)
        return error ? DELIVERY_FAILING : DELIVERY_WAITING;
    if (g_str_equal(stored, "sent"))
        return DELIVERY_SENT;
    return g_str_equal(stored, "dropped") ? DELIVERY_DROPPED : DELIVERY_GIVEN_UP;
}

static void read_send(RecordReader *reader, void *record)
{
    Send *send = record;
    send->channel = row_next_text(reader);
    send->event = event_named(row_next_text(reader));
    send->created_at = row_next_time(reader);
    send->finished_at = row_next_time(reader);
    send->attempts = row_next_int(reader);
    send->error = row_next_text(reader);
    send->dropped_by = row_next_text(reader);
    send->drop_reason = row_next_text(reader);
    send->outcome = outcome_of(row_next_text(reader), send->error);
}

GArray *outbox_list_sends(Store *store, const char *incident, int64_t limit, GStringChunk *strings, GError **error)
{
    static const RecordQuery query = {.sql = SELECT_SENDS " WHERE incident_id = ? ORDER BY id DESC LIMIT ?",
                                      .record_size = sizeof(Send),
                                      .read = read_send};
    return records_query(store, &query, ARGS(arg_text(incident), arg_int(limit)), strings, error);
}

GPtrArray *outbox_last_sends(Store *store, const Incident *const *incidents, size_t count, GStringChunk *strings,
                             GError **error)
{
    static const RecordQuery query = {
        .sql = SELECT_SENDS " WHERE id IN (SELECT MAX(id) FROM outbox WHERE incident_id = ? GROUP BY channel)"
                            " ORDER BY channel",
        .record_size = sizeof(Send),
        .read = read_send,
    };
    g_autoptr(GArray) statements = statements_new();
    for (size_t i = 0; i < count; i++)
        statements_add(statements, query.sql, ARGS(arg_text(incidents[i]->id)));
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < answers->len; i++)
        g_ptr_array_add(lists, records_read(&query, answers->pdata[i], strings));
    return lists;
}
