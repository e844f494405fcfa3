#include "service/console/http/console_action.h"

#include "service/console/http/row_values.h"

#include <string.h>

enum { MAX_TABLE_BYTES = 1000, MAX_BY_CHARACTERS = 100 };

/* `by` says for whom the user acts, and never stands in the user's place. */
static char *name_person(const ConsoleUser *user, const char *by)
{
    g_autofree char *name = g_strstrip(g_strdup(by ? by : ""));
    for (char *at = name; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return *name && !g_str_equal(name, user->name) ? g_strdup_printf("%s (for %s)", user->name, name)
                                                   : g_strdup(user->name);
}

static bool check_call(const ActionCall *call, ConsoleResponse *response, GError **error)
{
    const char *by = action_option(call, "by");
    if (strlen(call->table) > MAX_TABLE_BYTES)
        return REFUSE(response, HTTP_BAD_REQUEST, error, "`table`: at most %d bytes", MAX_TABLE_BYTES);
    if (by && g_utf8_strlen(by, -1) > MAX_BY_CHARACTERS)
        return REFUSE(response, HTTP_BAD_REQUEST, error, "`by`: at most %d characters", MAX_BY_CHARACTERS);
    return true;
}

HttpStatus console_action_status(ActionFailure failure)
{
    static const HttpStatus statuses[] = {[ACTION_UNAVAILABLE] = HTTP_UNAVAILABLE,
                                          [ACTION_BAD_REQUEST] = HTTP_BAD_REQUEST,
                                          [ACTION_UNKNOWN_TABLE] = HTTP_NOT_FOUND,
                                          [ACTION_OUT_OF_DATE] = HTTP_CONFLICT};
    return statuses[failure];
}

json_t *console_action_run(const ConsoleRequest *request, ActionFunction action, const char *table, GHashTable *options,
                           ConsoleResponse *response, GError **error)
{
    ActionCall call = {.config = request->config,
                       .store = request->store,
                       .signals = request->signals,
                       .table = table,
                       .options = options,
                       .via = g_str_has_prefix(request_path_below_base(request), "/api/") ? VIA_API : VIA_PAGE};
    if (!check_call(&call, response, error))
        return NULL;
    g_autofree char *person = name_person(request->user, action_option(&call, "by"));
    call.person = person;
    json_t *reply = action(&call, error);
    if (reply) {
        row_values_filter_waivers(request, json_object_get(reply, "waivers"));
        return reply;
    }
    response->status = console_action_status(call.failure);
    action_error_name_members(*error);
    return NULL;
}
