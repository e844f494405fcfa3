/*
 * Sends statements to a PostgreSQL history without waiting for each answer, so that any number cost one round trip.
 * Failures are of the kinds that backend.h describes.
 */
#pragma once

#include "service/history/postgresql_calls.h"
#include "service/history/rows.h"

typedef struct Pipeline Pipeline;

/* `prepares`: statements with values are prepared by name, which must not be done behind a pooler. */
Pipeline *pipeline_new(PGconn *connection, bool prepares);
void pipeline_free(Pipeline *pipeline);

/*
 * Queues a statement with $1, $2… for its `values`: strings, which it takes, or NULL for none. pipeline_finish() fills
 * `rows`, unless that is NULL. After a statement fails, the server skips the rest, up to the next pipeline_recover().
 */
void pipeline_add(Pipeline *pipeline, const char *sql, GPtrArray *values, Rows *rows);

/*
 * Has the server go on from here. pipeline_finish() sets `*refused` to whether a value was refused since the last such
 * point, which is then no failure. With NULL, it is one.
 */
void pipeline_recover(Pipeline *pipeline, bool *refused);

/* Whether what is queued has grown large, and should be sent. */
bool pipeline_is_full(const Pipeline *pipeline);

/* Waits for no answer. */
MUST_CHECK bool pipeline_send(Pipeline *pipeline, GError **error);

/* Sends the rest, and waits for every answer. Gives the first failure. The connection is then free for other calls. */
MUST_CHECK bool pipeline_finish(Pipeline *pipeline, GError **error);

/* Forgets what has not been sent. */
void pipeline_discard(Pipeline *pipeline);
