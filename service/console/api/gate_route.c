#include "service/console/api/gate_route.h"

#include "common/units.h"
#include "service/console/api/gate_waiters.h"
#include "service/console/http/request_session.h"
#include "service/console/http/user_tokens.h"

#define MAX_WAIT G_TIME_SPAN_HOUR
#define RETRY_AFTER_SECONDS "5"

enum { MAX_GATES_IN_A_REQUEST = 5000 };

/* A parameter that was passed over could be a stricter `fail_on`, or another table. */
static bool check_parameter(const char *name, const GPtrArray *values, GError **error)
{
    static const char *const known[] = {"table", "date", "wait", "fail_on", NULL};
    if (!g_strv_contains(known, name))
        return FAIL(error, ERROR_USAGE, "unknown parameter `%s`: a gate takes table, date, wait and fail_on", name);
    for (guint i = 0; i < values->len; i++) {
        const char *value = values->pdata[i];
        if (!*value)
            return FAIL(error, ERROR_USAGE, "`%s` is empty", name);
        if (!g_str_equal(name, "table") && !g_str_equal(value, values->pdata[0]))
            return FAIL(error, ERROR_USAGE, "`%s` is given twice, with different values", name);
    }
    return true;
}

static bool check_parameters(const ConsoleRequest *request, GError **error)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, request->query);
    for (void *name, *values; g_hash_table_iter_next(&each, &name, &values);)
        if (!check_parameter(name, values, error))
            return false;
    return (request_parameter(request, "table") && request_parameter(request, "date")) ||
           FAIL(error, ERROR_USAGE, "a gate needs `table` and `date`, such as ?table=orders&date=yesterday");
}

static bool read_question(const ConsoleRequest *request, GateQuestion *question, GError **error)
{
    const GPtrArray *tables = g_hash_table_lookup(request->query, "table");
    *question = (GateQuestion){
        .patterns = (char *const *)tables->pdata, .fail_on = SEVERITY_WARNING, .max_gates = MAX_GATES_IN_A_REQUEST};
    const char *fail_on = request_parameter(request, "fail_on");
    if (fail_on && (!severity_parse(fail_on, &question->fail_on) || question->fail_on == SEVERITY_NONE))
        return FAIL(error, ERROR_USAGE, "`fail_on`: \"%s\" is not one of minor, warning, critical", fail_on);
    return dates_parse(request_parameter(request, "date"), request->config->timezone, &question->range, error);
}

static bool read_wait(const ConsoleRequest *request, GTimeSpan *wait, GError **error)
{
    const char *text = request_parameter(request, "wait");
    if (text && !duration_parse(text, wait, error))
        return FAIL_WITHIN(error, "`wait`: ");
    return *wait <= MAX_WAIT ||
           FAIL(error, ERROR_USAGE, "`wait`: %s is longer than the limit of 1h; ask again instead", text);
}

static void read_for_group(ConsoleRequest *request, const GateQuestion *question, const GateWaiter *waiter)
{
    const int64_t began = g_get_monotonic_time();
    GError *error = NULL;
    const bool has_session = request_borrow_session(request, &error);
    const int64_t asked = g_get_monotonic_time();
    const GateDetail detail = began >= waiter->until ? GATE_WHOLE_ANSWER : GATE_STATUS_ALONE;
    GateReading *reading =
        has_session ? gate_reading_take(request, question, detail, began) : gate_reading_failed(error, began);
    const int64_t ended = g_get_monotonic_time();
    request_return_session(request, gate_reading_is_unavailable(reading));
    gate_waiter_share(waiter, reading, ended - asked, ended);
}

/* NULL if the client has left or the server is stopping. */
static GateReading *wait_for_answer(ConsoleRequest *request, const GateQuestion *question, GateWaiter *waiter,
                                    GError **error)
{
    if (!request_rest(request, 0, error))
        return NULL;
    for (;;) {
        const WaiterTurn turn = gate_waiter_next(waiter, g_get_monotonic_time());
        if (turn.move == WAITER_ANSWERS)
            return turn.answer;
        if (turn.move == WAITER_READS)
            read_for_group(request, question, waiter);
        else if (!request_rest(request, turn.rest, error))
            return NULL;
    }
}

bool api_gate(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    GateQuestion question;
    GTimeSpan wait = 0;
    if (!check_parameters(request, error) || !read_question(request, &question, error) ||
        !read_wait(request, &wait, error)) {
        action_error_name_members(*error);
        return REFUSE_WITH(response, HTTP_BAD_REQUEST);
    }
    const int64_t now = g_get_monotonic_time();
    GateWaiter waiter = {.arrived = now, .until = now + wait};
    if (wait > 0 && gate_waiter_join(&waiter, &question)) {
        g_autoptr(GateReading) answer = wait_for_answer(request, &question, &waiter, error);
        gate_waiter_leave(&waiter);
        if (!answer || !user_authenticate_again(request, response, error))
            return false;
        return gate_reading_respond(answer, response, error);
    }

    /* With no room to wait, a gate that is ready is still answered. */
    g_autoptr(GateReading) reading =
        gate_reading_take(request, &question, wait > 0 ? GATE_STATUS_ALONE : GATE_WHOLE_ANSWER, now);
    if (reading->body || reading->error)
        return gate_reading_respond(reading, response, error);
    response_add_header(response, "Retry-After", RETRY_AFTER_SECONDS);
    return REFUSE(response, HTTP_TOO_MANY_REQUESTS, error, "%d gates are waiting, which is the limit",
                  MAX_WAITING_GATES);
}
