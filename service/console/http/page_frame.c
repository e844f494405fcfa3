#include "service/console/http/page_frame.h"

static json_t *frame_values(const ConsoleRequest *request)
{
    const ConsoleUser *user = request->user;
    return json_pack("{ss ss ss? sb sb}", "base", request->config->console.base, "nonce", request->nonce, "user",
                     user ? user->name : NULL, "is_operator", user && user->role == ROLE_OPERATOR, "row_values",
                     user && user->row_values);
}

void page_respond(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *file,
                  json_t *values, const MarkupList *lists)
{
    json_object_set_new(values, "frame", frame_values(request));
    markup_write(response_begin(response, status, "text/html; charset=utf-8"), request->language, file, values, lists);
    json_decref(values);
}
