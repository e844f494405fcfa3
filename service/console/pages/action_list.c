#include "service/console/pages/action_list.h"

#include "service/console/pages/page_values.h"

static const char *const deeds[LOGGED_KINDS] = {
    [LOGGED_ACK] = "acknowledged",          [LOGGED_CLOSE] = "closed the incident",
    [LOGGED_SILENCE] = "silenced",          [LOGGED_END_SILENCE] = "ended a silence",
    [LOGGED_ACCEPT] = "accepted",           [LOGGED_WAIVE] = "waived",
    [LOGGED_END_WAIVER] = "ended a waiver", [LOGGED_SIGNAL] = "signalled",
    [LOGGED_CHECK] = "asked for a check",
};

/* Its subject and partition are given only where they are not those of the page. */
static json_t *action_values(const ConsoleRequest *request, const ActionLogQuery *query, const LoggedAction *action)
{
    const bool is_glob = g_ascii_strcasecmp(action->subject, query->table) != 0;
    const bool is_of_other = g_strcmp0(action->partition, query->partition) != 0;
    return json_pack("{so ss ss ss? ss? so ss? ss? ss? sb}", "at", page_time(request, action->acted_at), "person",
                     action->person, "deed", deeds[action->kind], "detail", action->detail, "reason", action->reason,
                     "until", page_time(request, action->ends_at), "via", action_via_name(action->via), "glob",
                     is_glob ? action->subject : NULL, "partition", is_of_other ? action->partition : NULL,
                     "all_partitions", is_of_other && !action->partition);
}

json_t *action_list_values(const ConsoleRequest *request, const ActionLogQuery *query, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    ActionLogQuery one_more = *query;
    one_more.limit++;
    g_autoptr(GArray) actions = action_log_read(request->store, &one_more, strings, error);
    if (!actions)
        return NULL;
    json_t *list = json_array();
    for (guint i = 0; i < MIN(actions->len, query->limit); i++)
        json_array_append_new(list, action_values(request, query, &g_array_index(actions, LoggedAction, i)));
    return json_pack("{so sI}", "actions", list, "newest",
                     (json_int_t)(actions->len > query->limit ? query->limit : 0));
}
