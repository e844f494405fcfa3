#include "service/actions/ack_action.h"

#include "service/actions/action_subject.h"
#include "service/alerts/operator_actions.h"

typedef struct {
    const ActionCall *call;
    const Acknowledgement *ack;
    const char *reason;
    GPtrArray **done; /* Incident */
} AckWrite;

static bool write_ack(Store *store, void *context, GError **error)
{
    const AckWrite *write = context;
    const GPtrArray *done = *write->done = alerts_acknowledge(write->call->config, store, write->ack, error);
    for (guint i = 0; done && i < done->len; i++) {
        const Incident *incident = done->pdata[i];
        const LoggedAction line = {.kind = write->ack->close ? LOGGED_CLOSE : LOGGED_ACK,
                                   .subject = incident->subject,
                                   .partition = incident->partition,
                                   .reason = write->reason};
        if (!action_record(write->call, line, error))
            return false;
    }
    return done != NULL;
}

static json_t *ack_json(const Acknowledgement *ack, const GPtrArray *done)
{
    json_t *incidents = json_array();
    for (guint i = 0; i < done->len; i++) {
        const Incident *incident = done->pdata[i];
        json_array_append_new(incidents, json_pack("{ss ss ss?}", "id", incident->id, "subject", incident->subject,
                                                   "partition", incident->partition));
    }
    return json_pack("{so ss sb}", "incidents", incidents, "by", ack->person, "closed", ack->close);
}

json_t *action_ack(ActionCall *call, GError **error)
{
    g_autofree char *partition = NULL;
    g_autofree char *reason = NULL;
    if (!action_read_label(call, "ack", &partition, error) || !action_read_reason(call, &reason, error))
        return NULL;
    g_autofree char *pattern = g_utf8_make_valid(call->table, -1);
    const Acknowledgement ack = {.pattern = pattern,
                                 .partition = partition,
                                 .incident = action_option(call, "incident"),
                                 .person = call->person,
                                 .close = action_option(call, "close") != NULL};
    g_autoptr(GPtrArray) done = NULL;
    AckWrite write = {.call = call, .ack = &ack, .reason = reason, .done = &done};
    if (!store_transact(call->store, write_ack, &write, error))
        return NULL;

    /* The name is checked last, since a table that has left the config may still have an incident. */
    if (done->len == 0 && !ack.incident && !action_check_pattern(call, pattern, error))
        return NULL;
    return ack_json(&ack, done);
}
