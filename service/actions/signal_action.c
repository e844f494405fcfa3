#include "service/actions/signal_action.h"

#include "common/json_util.h"
#include "service/actions/action_subject.h"
#include "service/schedule/tracked_partition.h"

#include <string.h>

static bool check_signal(ActionCall *call, const ActionSubject *subject, const Signal *signal, GError **error)
{
    if (!call->signals)
        return BAD_REQUEST(call, error, "%s has no `signals`: add signals = { url = \"redis://HOST:6379/0\"; };",
                           call->config->path);
    if (!subject->table->signal)
        return BAD_REQUEST(call, error, "%s has signal = false, so nothing would read its signal",
                           subject->table->spec.id);
    if (signal->rows != COUNT_UNKNOWN && subject->partitions->len > 1)
        return BAD_REQUEST(call, error, "--rows is the count of one partition, and --date names %u",
                           subject->partitions->len);
    return true;
}

static ActionSubject *find_subject(ActionCall *call, const Signal *signal, GError **error)
{
    if (!action_require_date(call, "signal", error))
        return NULL;
    g_autoptr(ActionSubject) subject = action_subject_find(call, FIND_EVEN_BROKEN, error);
    return subject && check_signal(call, subject, signal, error) ? g_steal_pointer(&subject) : NULL;
}

static bool write_to_redis(const ActionCall *call, const ActionSubject *subject, Signal signal, json_t *sent,
                           GError **error)
{
    const char *id = subject->table->spec.id;
    for (guint i = 0; i < subject->partitions->len; i++) {
        const Partition partition = g_array_index(subject->partitions, Partition, i);
        signal_stamp(&signal);
        if (!signals_write(call->signals, id, partition, &signal, error))
            return false;
        char label[PARTITION_LABEL_SIZE];
        json_array_append_new(sent,
                              json_pack("{ss ss ss ss}", "table", id, "partition", partition_label(partition, label),
                                        "status", signal_status_name(signal.status), "sync_id", signal.sync_id));
    }
    return true;
}

bool signal_send(ActionCall *call, Signal signal, json_t *sent, GError **error)
{
    g_autoptr(ActionSubject) subject = find_subject(call, &signal, error);
    return subject && write_to_redis(call, subject, signal, sent, error);
}

typedef struct {
    const ActionCall *call;
    const ActionSubject *subject;
    SignalStatus status;
    size_t count; /* of the subject's partitions that Redis took */
} SentSignals;

/* Once it is stored, a signal outlasts its key in Redis. Nothing follows the partitions of a broken entry. */
static bool store_signal(const ActionCall *call, const ActionSubject *subject, Partition partition, GError **error)
{
    if (subject->table == &subject->stand_in)
        return true;
    const TrackedPartition tracked =
        tracked_partition(call->config, call->store, call->signals, subject->table, partition);
    g_auto(Observation) seen = {0};
    return tracked_observe(&tracked, SAVE_SIGNAL, &seen, error);
}

static bool write_to_history(G_GNUC_UNUSED Store *store, void *context, GError **error)
{
    const SentSignals *sent = context;
    for (size_t i = 0; i < sent->count; i++) {
        const Partition partition = g_array_index(sent->subject->partitions, Partition, i);
        char label[PARTITION_LABEL_SIZE];
        const LoggedAction line = {.kind = LOGGED_SIGNAL,
                                   .subject = sent->subject->table->spec.id,
                                   .partition = partition_label(partition, label),
                                   .detail = signal_status_name(sent->status)};
        if (!action_record(sent->call, line, error) || !store_signal(sent->call, sent->subject, partition, error))
            return false;
    }
    return true;
}

static bool record_signals(SentSignals *sent)
{
    const ActionCall *call = sent->call;
    g_autoptr(GError) failure = NULL;
    if (call->store && store_transact(call->store, write_to_history, sent, &failure))
        return true;
    g_warning("%s signalled %s for %s %s, which is not recorded: %s", call->person, signal_status_name(sent->status),
              sent->subject->table->spec.id, action_option(call, "date"),
              failure ? failure->message : "the history cannot be reached");
    return false;
}

static bool read_signal(ActionCall *call, Signal *signal, GError **error)
{
    const char *text = action_option(call, "signal");
    *signal = signal_parse(text, strlen(text), call->config->timezone);
    return signal->status != SIGNAL_INVALID || BAD_REQUEST(call, error, "not a valid signal: %s", signal->problem);
}

json_t *action_signal(ActionCall *call, GError **error)
{
    Signal signal;
    g_autoptr(ActionSubject) subject = read_signal(call, &signal, error) ? find_subject(call, &signal, error) : NULL;
    if (!subject)
        return NULL;
    g_autoptr(json_t) signals = json_array();
    const bool all_sent = write_to_redis(call, subject, signal, signals, error);
    SentSignals sent = {.call = call, .subject = subject, .status = signal.status, .count = json_array_size(signals)};
    const bool recorded = sent.count > 0 && record_signals(&sent);
    return all_sent ? json_pack("{sO sb}", "signals", signals, "recorded", recorded) : NULL;
}
