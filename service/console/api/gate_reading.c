#include "service/console/api/gate_reading.h"

#include "service/console/http/console_action.h"

static GateReading *reading_new(GateReading reading)
{
    return g_atomic_rc_box_dup(sizeof reading, &reading);
}

static HttpStatus status_of_exit(ExitStatus status)
{
    switch (status) {
    case EXIT_PASSED:
        return HTTP_OK;
    case EXIT_DIFFERS:
        return HTTP_CONFLICT;
    case EXIT_NOT_READY:
        return HTTP_TOO_EARLY;
    default:
        return HTTP_UNAVAILABLE;
    }
}

GateReading *gate_reading_take(const ConsoleRequest *request, const GateQuestion *question, GateDetail detail,
                               int64_t began)
{
    const GateSources sources = {
        .config = request->config, .store = request->store, .signals = request->signals, .read_only = true};
    ActionFailure failure = ACTION_UNAVAILABLE;
    GError *error = NULL;
    g_autoptr(GateAnswer) answer = gate_ask(&sources, question, &failure, &error);
    if (!answer) {
        action_error_name_members(error);
        return reading_new((GateReading){.began = began, .status = console_action_status(failure), .error = error});
    }
    GateReading *reading =
        reading_new((GateReading){.began = began, .status = status_of_exit(gate_answer_status(answer))});
    if (detail == GATE_WHOLE_ANSWER || reading->status != HTTP_TOO_EARLY)
        reading->body = gate_answer_json(answer);
    return reading;
}

GateReading *gate_reading_failed(GError *error, int64_t began)
{
    return reading_new((GateReading){.began = began, .status = HTTP_UNAVAILABLE, .error = error});
}

GateReading *gate_reading_ref(GateReading *reading)
{
    return g_atomic_rc_box_acquire(reading);
}

static void reading_clear(void *data)
{
    GateReading *reading = data;
    g_clear_error(&reading->error);
    json_decref(reading->body);
}

void gate_reading_unref(GateReading *reading)
{
    g_atomic_rc_box_release_full(reading, reading_clear);
}

bool gate_reading_is_unavailable(const GateReading *reading)
{
    return reading->error && reading->status == HTTP_UNAVAILABLE;
}

bool gate_reading_respond(const GateReading *reading, ConsoleResponse *response, GError **error)
{
    if (reading->error) {
        g_propagate_error(error, g_error_copy(reading->error));
        return REFUSE_WITH(response, reading->status);
    }
    response_json(response, reading->status, json_deep_copy(reading->body));
    return true;
}
