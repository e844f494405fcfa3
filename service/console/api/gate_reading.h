/* One look at the gates that a request asks about. It writes nothing. */
#pragma once

#include "service/actions/gate_answer.h"
#include "service/console/http/console_response.h"

/* It does not change once it is made, and threads may share it. */
typedef struct {
    int64_t began; /* monotonic */
    HttpStatus status;
    GError *error; /* why there is no answer; or NULL */
    json_t *body;  /* gate's JSON; NULL with an error, and with GATE_STATUS_ALONE if it is not ready */
} GateReading;

typedef enum {
    GATE_WHOLE_ANSWER,
    GATE_STATUS_ALONE, /* for as long as it is not ready: the JSON costs several queries for each gate */
} GateDetail;

/* With the request's session. `began` is a time before this call. */
GateReading *gate_reading_take(const ConsoleRequest *request, const GateQuestion *question, GateDetail detail,
                               int64_t began);

/* For one that could not be taken. It takes the error. */
GateReading *gate_reading_failed(GError *error, int64_t began);

GateReading *gate_reading_ref(GateReading *reading);
void gate_reading_unref(GateReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateReading, gate_reading_unref)

/* Whether the history, Redis or the table's entry kept it from being read. */
bool gate_reading_is_unavailable(const GateReading *reading);

/* Ends a handler with what this request's user may see of it. The reading has a body or an error. */
bool gate_reading_respond(const GateReading *reading, ConsoleResponse *response, GError **error);
