#include "service/console/api/action_routes.h"

#include "common/json_util.h"
#include "service/actions/accept_action.h"
#include "service/actions/ack_action.h"
#include "service/actions/check_action.h"
#include "service/actions/signal_action.h"
#include "service/actions/silence_action.h"
#include "service/actions/waive_action.h"
#include "service/console/api/json_body.h"
#include "service/console/http/console_action.h"

#define MEMBERS(...) ((const BodyMember[]){{"table", MEMBER_TEXT}, __VA_ARGS__, {"by", MEMBER_TEXT}, {0}})

static const BodyMember date_member = {"date", MEMBER_TEXT_OR_NUMBER};
static const BodyMember reason_member = {"reason", MEMBER_TEXT};
static const BodyMember for_member = {"for", MEMBER_TEXT_OR_NUMBER};

static const char *member_text(GHashTable *options, const char *name)
{
    return action_option(&(ActionCall){.options = options}, name);
}

static bool member_is(GHashTable *options, const char *name, const char *text)
{
    return g_strcmp0(member_text(options, name), text) == 0;
}

static GHashTable *read_body(const ConsoleRequest *request, const BodyMember *members, ConsoleResponse *response,
                             GError **error)
{
    g_autoptr(GHashTable) options = json_body_read(request->body, members, error);
    const char *table = options ? member_text(options, "table") : NULL;
    if (table && *table)
        return g_steal_pointer(&options);
    if (options)
        error_set(error, ERROR_USAGE, "the body needs `table`");
    response->status = HTTP_BAD_REQUEST;
    return NULL;
}

static bool answer(const ConsoleRequest *request, ActionFunction action, GHashTable *options, HttpStatus status,
                   ConsoleResponse *response, GError **error)
{
    json_t *reply = console_action_run(request, action, member_text(options, "table"), options, response, error);
    if (reply)
        response_json(response, status, reply);
    return reply != NULL;
}

/* Adds the option `signal`: the members as a sync would set them in Redis, so that the same code judges them. */
static bool add_signal(GHashTable *options, ConsoleResponse *response, GError **error)
{
    if (member_text(options, "alert") && member_text(options, "no_alert"))
        return REFUSE(response, HTTP_BAD_REQUEST, error, "give `alert` or `no_alert`, not both");
    const bool quiet = member_is(options, "alert", "false") || member_is(options, "no_alert", "true");
    const char *status = member_text(options, "status");
    g_autoptr(json_t) signal =
        json_pack("{ss ss? ss? sb}", "status", status ? status : signal_status_name(SIGNAL_SUCCESS), "rows",
                  member_text(options, "rows"), "as_of", member_text(options, "as_of"), "alert", !quiet);
    g_autofree char *text = json_dumps(signal, JSON_COMPACT);
    action_options_add(options, "signal", text);
    return true;
}

bool api_post_signal(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    const BodyMember *members =
        MEMBERS(date_member, {"status", MEMBER_TEXT}, {"rows", MEMBER_TEXT_OR_NUMBER}, {"as_of", MEMBER_TEXT_OR_NUMBER},
                {"alert", MEMBER_BOOLEAN}, {"no_alert", MEMBER_BOOLEAN});
    g_autoptr(GHashTable) options = read_body(request, members, response, error);
    if (!options || !add_signal(options, response, error))
        return false;
    return answer(request, action_signal, options, HTTP_ACCEPTED, response, error);
}

bool api_post_check(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = read_body(request, MEMBERS(date_member, reason_member), response, error);
    return options && answer(request, action_check, options, HTTP_ACCEPTED, response, error);
}

bool api_post_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options =
        read_body(request, MEMBERS(date_member, {"close", MEMBER_BOOLEAN}, reason_member), response, error);
    if (options && member_is(options, "close", "false"))
        g_hash_table_remove(options, "close");
    return options && answer(request, action_ack, options, HTTP_OK, response, error);
}

bool api_post_acceptance(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = read_body(request, MEMBERS(date_member, reason_member), response, error);
    return options && answer(request, action_accept, options, HTTP_OK, response, error);
}

bool api_post_silence(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options =
        read_body(request, MEMBERS(date_member, for_member, reason_member), response, error);
    return options && answer(request, action_silence, options, HTTP_OK, response, error);
}

bool api_post_waiver(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    const BodyMember *members =
        MEMBERS({"column", MEMBER_LIST}, {"key", MEMBER_LIST}, {"rule", MEMBER_LIST}, for_member, reason_member);
    g_autoptr(GHashTable) options = read_body(request, members, response, error);
    return options && answer(request, action_waive, options, HTTP_OK, response, error);
}
