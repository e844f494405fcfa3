#include "service/actions/silence_action.h"

#include "common/clock.h"
#include "common/units.h"
#include "service/actions/action_subject.h"
#include "service/alerts/operator_actions.h"

#define LONGEST_SILENCE (366 * G_TIME_SPAN_DAY)

typedef struct {
    const ActionCall *call;
    const Silence *silence;
    bool ends; /* it only cuts another short */
} SilenceWrite;

static bool write_silence(Store *store, void *context, GError **error)
{
    const SilenceWrite *write = context;
    const Silence *silence = write->silence;
    if (!alerts_silence(store, silence, error))
        return false;
    const LoggedAction line = {.kind = write->ends ? LOGGED_END_SILENCE : LOGGED_SILENCE,
                               .subject = silence->pattern,
                               .partition = silence->partition,
                               .reason = silence->reason,
                               .ends_at = write->ends ? 0 : silence->ends_at};
    return action_record(write->call, line, error);
}

static bool read_span(ActionCall *call, GTimeSpan *span, GError **error)
{
    if (!action_option(call, "for"))
        return BAD_REQUEST(call, error, "say for how long, such as --for 2h");
    if (!action_read_duration(call, "for", span, error))
        return false;
    return *span <= LONGEST_SILENCE || BAD_REQUEST(call, error, "--for: a silence lasts at most a year");
}

json_t *action_silence(ActionCall *call, GError **error)
{
    GTimeSpan span = 0;
    g_autofree char *partition = NULL;
    g_autofree char *reason = NULL;
    if (!read_span(call, &span, error) || !action_check_pattern(call, call->table, error))
        return NULL;
    if (!action_read_label(call, "silence", &partition, error) || !action_read_reason(call, &reason, error))
        return NULL;
    const Silence silence = {.pattern = (char *)call->table,
                             .partition = partition,
                             .reason = reason,
                             .created_by = (char *)call->person,
                             .ends_at = clock_now() + span};
    SilenceWrite write = {.call = call, .silence = &silence, .ends = span == 0};
    if (!store_transact(call->store, write_silence, &write, error))
        return NULL;
    g_autofree char *until = instant_text(silence.ends_at);
    return json_pack("{ss ss? ss? ss ss}", "pattern", call->table, "partition", partition, "reason", reason, "by",
                     call->person, "until", until);
}
