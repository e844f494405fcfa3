#include "service/console/pages/form_outcome.h"

#include "common/clock.h"
#include "service/console/pages/page_values.h"
#include "service/history/action_log.h"

#define SHOWN_FOR (10 * G_TIME_SPAN_MINUTE)

enum { ACTIONS_SEARCHED = 50 };

static json_t *outcome_json(const ConsoleRequest *request, const LoggedAction *action, const GateState *gate)
{
    const bool is_pending = gate && gate->state.requested_at && gate->gate.status == STATUS_WAITING;
    return json_pack("{s{so ss? sb sb sb sb sb}}", logged_kind_name(action->kind), "ends",
                     page_time(request, action->ends_at), "waived", action->detail, "is_of_table", !action->partition,
                     "has_gate", gate != NULL, "is_accepted", gate && gate->gate.accepted, "is_pending", is_pending,
                     "is_due", is_pending && gate->gate.waiting_for == WAITING_FOR_REQUESTED_CHECK);
}

json_t *form_outcome_json(const ConsoleRequest *request, const char *table, const char *partition,
                          const GateState *gate, GError **error)
{
    const char *done = request_parameter(request, "done");
    if (!done)
        return json_null();
    const ActionLogQuery query = {
        .table = table, .partition = partition, .from = clock_now() - SHOWN_FOR, .limit = ACTIONS_SEARCHED};
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) actions = action_log_read(request->store, &query, strings, error);
    if (!actions)
        return NULL;
    for (guint i = 0; i < actions->len; i++) {
        const LoggedAction *action = &g_array_index(actions, LoggedAction, i);
        if (action->via == VIA_PAGE && action->acted_at >= query.from &&
            g_str_equal(action->person, request->user->name) && g_str_equal(logged_kind_name(action->kind), done))
            return outcome_json(request, action, gate);
    }
    return json_null();
}
