/*
 * Writes a streamed row as the other side's server would write an equal one: see sql_text_form.h. It works from
 * canonical values, so the streamed side needs no SQL for it. For one thread.
 */
#pragma once

#include "checks/plan/plan.h"

/* The first column that cannot be written as the server does, or NULL. The server must have a form for each. */
const char *client_text_obstacle(const Plan *plan, Side server);

typedef struct ClientText ClientText;

/* `codecs` are those that read the rows. */
ClientText *client_text_new(const Plan *plan, Side server, const GPtrArray *codecs);
void client_text_free(ClientText *text);

/*
 * Appends the fields from `first` up to `end`. False if a value has no text that only its equals share, as a word in a
 * column of numbers has none.
 */
bool client_text_append(ClientText *text, const Value *row, const CanonicalValue *canonicals, size_t first, size_t end,
                        GString *out);
