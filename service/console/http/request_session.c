#include "service/console/http/request_session.h"

#include "common/interrupt.h"

#include <poll.h>

enum { STOP_POLL_MS = 250 };

static void take_latest_config(ConsoleRequest *request)
{
    RequestLoans *loans = request->loans;
    config_generation_unref(loans->latest);
    loans->latest = served_config_get(loans->served);
    request->config = config_generation_config(loans->latest);
    request->config_is_stale = loans->served->state != SERVED_CURRENT;
}

void request_return_session(ConsoleRequest *request, bool failed)
{
    RequestLoans *loans = request->loans;
    if (loans->session)
        history_pool_return(loans->pool, g_steal_pointer(&loans->session), failed);
    g_clear_pointer(&loans->lone_signals, signals_free);
    request->store = NULL;
    request->signals = NULL;
}

void request_begin_loans(ConsoleRequest *request, RequestLoans *loans)
{
    request->loans = loans;
    take_latest_config(request);
    loans->first = config_generation_ref(loans->latest);
}

void request_end_loans(ConsoleRequest *request, bool failed)
{
    request_return_session(request, failed);
    g_clear_pointer(&request->loans->first, config_generation_unref);
    g_clear_pointer(&request->loans->latest, config_generation_unref);
    request->config = NULL;
}

bool request_borrow_session(ConsoleRequest *request, GError **error)
{
    RequestLoans *loans = request->loans;
    /* A new sync would go unseen there, and its gate would stay open on the verdict before it. */
    if (loans->served->state == SERVED_OBSOLETE)
        return FAIL(error, ERROR_FAILED,
                    "the config now names another history or other signals, but its console section is wrong: "
                    "run `odsrecon validate`");
    loans->session = history_pool_borrow(loans->pool, loans->lane, loans->latest, error);
    if (!loans->session)
        return false;
    request->store = loans->session->store;
    request->signals = loans->session->signals;
    return true;
}

bool request_borrow_signals(ConsoleRequest *request, GError **error)
{
    const bool is_obsolete = request->loans->served->state == SERVED_OBSOLETE;
    if (request_borrow_session(request, is_obsolete ? error : NULL))
        return true;
    if (is_obsolete)
        return false;
    request->signals = request->loans->lone_signals = signals_new(request->config);
    return true;
}

static bool sleep_while_connected(int socket, GTimeSpan span, GError **error)
{
    const int64_t end = g_get_monotonic_time() + span;
    do {
        const int64_t left_ms = (end - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND + 1;
        if (poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, (int)CLAMP(left_ms, 0, STOP_POLL_MS)) > 0)
            return FAIL(error, ERROR_INTERRUPTED, "the client has closed the connection");
        if (interrupt_requested())
            return FAIL(error, ERROR_INTERRUPTED, "the console is stopping");
    } while (g_get_monotonic_time() < end);
    return true;
}

bool request_rest(ConsoleRequest *request, GTimeSpan span, GError **error)
{
    request_return_session(request, false);
    if (!sleep_while_connected(request->loans->socket, span, error))
        return false;
    take_latest_config(request);
    return true;
}
