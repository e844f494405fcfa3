#include "checks/db/odbc/call.h"

#include "checks/db/odbc/cancel.h"
#include "common/background.h"
#include "common/interrupt.h"

#define STOP_POLL (50 * G_TIME_SPAN_MILLISECOND)
#define CANCEL_LIMIT (5 * G_TIME_SPAN_SECOND)
#define DISCONNECT_LIMIT (3 * G_TIME_SPAN_SECOND)

/* Lets the driver's own login timeout come first, since its message says more. */
#define CONNECT_MARGIN G_TIME_SPAN_SECOND

typedef struct {
    OdbcSession *session;
    OdbcWork work;
    bool ok;
    GError *error;
} DriverCall;

static void run_call(void *data)
{
    DriverCall *call = data;
    call->ok = call->work.run(call->session, call->work.input, &call->error);
}

static void free_call(void *data)
{
    DriverCall *call = data;
    if (call->work.free_input)
        call->work.free_input(call->work.input);
    g_clear_error(&call->error);
    odbc_session_unref(call->session);
    g_free(call);
}

static DriverCall *call_new(const Db *db, OdbcWork work)
{
    DriverCall *call = g_new(DriverCall, 1);
    *call = (DriverCall){.session = odbc_session_ref(db->session), .work = work};
    return call;
}

static bool take_outcome(DriverCall *call, GError **error)
{
    if (!call->ok)
        g_propagate_error(error, g_steal_pointer(&call->error));
    return call->ok;
}

bool odbc_enter_caller(OdbcSession *session, GError **error)
{
    g_mutex_lock(&session->caller_lock);
    if (!session->stopping)
        return true;
    g_mutex_unlock(&session->caller_lock);
    return FAIL(error, ERROR_INTERRUPTED, "stopped");
}

void odbc_leave_caller(OdbcSession *session)
{
    g_mutex_unlock(&session->caller_lock);
}

/* The flag comes first, so that a thread which delivers row after row cannot keep the lock from us. */
static void shut_out_background(OdbcSession *session)
{
    session->stopping = true;
    g_mutex_lock(&session->caller_lock);
    g_mutex_unlock(&session->caller_lock);
}

static void cancel_call(Db *db, BackgroundTask *task)
{
    shut_out_background(db->session);
    const int64_t deadline = g_get_monotonic_time() + CANCEL_LIMIT;
    g_autoptr(BackgroundTask) cancel =
        background_start("cancel", odbc_cancel, odbc_session_ref(db->session), odbc_session_unref);
    const bool call_ended = background_wait(task, deadline);
    const bool cancel_ended = background_wait(cancel, deadline);
    if (!call_ended || !cancel_ended)
        g_info("%s: abandoning a session whose ODBC driver does not return", db->spec->name);
}

bool odbc_call(Db *db, OdbcWork work, GError **error)
{
    OdbcSession *session = db->session;
    DriverCall *call = call_new(db, work);
    if (session->stopping) {
        free_call(call);
        return FAIL(error, ERROR_INTERRUPTED, "stopped");
    }
    session->access_denied = false;
    g_autoptr(BackgroundTask) task = background_start("odbc", run_call, call, free_call);
    while (!background_wait(task, g_get_monotonic_time() + STOP_POLL)) {
        if (db_must_stop(db)) {
            cancel_call(db, task);
            return FAIL(error, ERROR_INTERRUPTED, "stopped");
        }
    }
    db->access_denied = session->access_denied;
    return take_outcome(call, error);
}

bool odbc_call_to_connect(Db *db, OdbcWork work, GError **error)
{
    const int64_t deadline = g_get_monotonic_time() + db->spec->connect_timeout + CONNECT_MARGIN;
    DriverCall *call = call_new(db, work);
    g_autoptr(BackgroundTask) task = background_start("odbc", run_call, call, free_call);
    while (!interrupt_requested() && g_get_monotonic_time() < deadline)
        if (background_wait(task, g_get_monotonic_time() + STOP_POLL))
            return take_outcome(call, error);
    shut_out_background(db->session);
    if (!interrupt_sleep(0, error))
        return false;
    return FAIL(error, ERROR_UNREACHABLE, "the ODBC driver did not connect within connect_timeout (%g s)",
                (double)db->spec->connect_timeout / G_TIME_SPAN_SECOND);
}

/* Once a driver has hung, it is likely to hang for every session, and those waits would add up. */
void odbc_close(Db *db)
{
    const GTimeSpan limit = background_any_abandoned() ? STOP_POLL : DISCONNECT_LIMIT;
    g_autoptr(BackgroundTask) task =
        background_start("disconnect", odbc_session_unref, g_steal_pointer(&db->session), NULL);
    background_wait(task, g_get_monotonic_time() + limit);
}

typedef struct {
    SQLUSMALLINT item;
    char **text; /* the caller's */
} InfoRequest;

static bool read_info(OdbcSession *session, void *input, GError **error)
{
    const InfoRequest *request = input;
    g_autofree char *text = odbc_info_text(session, request->item);
    if (!odbc_enter_caller(session, error))
        return false;
    *request->text = g_steal_pointer(&text);
    odbc_leave_caller(session);
    return true;
}

static bool call_for_info(Db *db, void *request, GError **error)
{
    const OdbcWork work = {.run = read_info, .input = g_memdup2(request, sizeof(InfoRequest)), .free_input = g_free};
    return odbc_call(db, work, error);
}

char *odbc_fetch_info(Db *db, SQLUSMALLINT item, GError **error)
{
    g_autofree char *text = NULL;
    if (!db_watched(db, call_for_info, &(InfoRequest){.item = item, .text = &text}, error))
        return NULL;
    return g_steal_pointer(&text);
}
