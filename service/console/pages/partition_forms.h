/* The values of console/actions.html and console/action_notice.html: what a user may do to a partition now. */
#pragma once

#include "service/console/http/console_response.h"
#include "service/history/action_log.h"
#include "service/schedule/gate_state.h"

/* Why the request's form was not acted on. */
typedef struct {
    LoggedKind form;
    HttpStatus status;
    const char *message;
} FormRefusal;

typedef struct {
    const char *table;
    Partition partition;
    const GateState *gate;      /* NULL if the table has left the config, or Redis is down */
    const TableResult *result;  /* the check that the page shows, as row_values.h gave it; or NULL */
    int64_t check_id;           /* its id, or 0 */
    const FormRefusal *refusal; /* or NULL */
} FormSubject;

/* For the page's `forms`. NULL if the history failed. */
json_t *partition_forms_json(const ConsoleRequest *request, const FormSubject *subject, GError **error);
