/*
 * libpq's pipeline mode is on from the first send until pipeline_finish(). Statements are held back until then if they
 * can be, since the server's idle_in_transaction_session_timeout does not run in the middle of a pipeline.
 */
#include "service/history/postgresql_pipeline.h"

#include "service/history/text_codes.h"

#include <string.h>

enum { FULL_BYTES = 256 * 1024 };

/* A plan that was made while a table was small may read all of it, and would be kept while a long run fills it. */
enum { EXECUTIONS_PER_REPLAN = 500 };

/* One request to the server, and where its answer goes. */
typedef struct {
    enum { STEP_PREPARE, STEP_EXECUTE, STEP_SYNC } kind;
    char *sql;
    GPtrArray *values;
    Rows *rows;
    bool *refused;
} PipelineStep;

struct Pipeline {
    PGconn *connection;
    GHashTable *names; /* from the SQL to its name at the server; NULL if none is prepared */
    guint names_used;
    guint executions; /* of prepared statements */
    GQueue queued;    /* PipelineStep */
    size_t queued_bytes;
    GQueue unanswered; /* PipelineStep */
};

static void step_free(void *context)
{
    PipelineStep *step = context;
    g_free(step->sql);
    g_clear_pointer(&step->values, g_ptr_array_unref);
    g_free(step);
}

static void push_step(GQueue *queue, PipelineStep step)
{
    g_queue_push_tail(queue, g_memdup2(&step, sizeof step));
}

Pipeline *pipeline_new(PGconn *connection, bool prepares)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    pipeline->connection = connection;
    if (prepares)
        pipeline->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return pipeline;
}

void pipeline_free(Pipeline *pipeline)
{
    pipeline_discard(pipeline);
    g_queue_clear_full(&pipeline->unanswered, step_free);
    g_clear_pointer(&pipeline->names, g_hash_table_unref);
    g_free(pipeline);
}

static bool is_prepared(const Pipeline *pipeline, const GPtrArray *values)
{
    return pipeline->names && values && values->len > 0;
}

void pipeline_add(Pipeline *pipeline, const char *sql, GPtrArray *values, Rows *rows)
{
    if (is_prepared(pipeline, values) && ++pipeline->executions % EXECUTIONS_PER_REPLAN == 0)
        pipeline_add(pipeline, "DISCARD PLANS", NULL, NULL);
    push_step(&pipeline->queued,
              (PipelineStep){.kind = STEP_EXECUTE, .sql = g_strdup(sql), .values = values, .rows = rows});
    pipeline->queued_bytes += strlen(sql);
    for (guint i = 0; values && i < values->len; i++)
        pipeline->queued_bytes += values->pdata[i] ? strlen(values->pdata[i]) : 0;
}

void pipeline_recover(Pipeline *pipeline, bool *refused)
{
    push_step(&pipeline->queued, (PipelineStep){.kind = STEP_SYNC, .refused = refused});
}

void pipeline_discard(Pipeline *pipeline)
{
    g_queue_clear_full(&pipeline->queued, step_free);
    pipeline->queued_bytes = 0;
}

/* NULL if it could not be sent. */
static const char *prepared_name(Pipeline *pipeline, const char *sql)
{
    char *name = g_hash_table_lookup(pipeline->names, sql);
    if (name)
        return name;
    name = g_strdup_printf("s%u", pipeline->names_used++);
    g_hash_table_insert(pipeline->names, g_strdup(sql), name);
    push_step(&pipeline->unanswered, (PipelineStep){.kind = STEP_PREPARE, .sql = g_strdup(sql)});
    return PQsendPrepare(pipeline->connection, name, sql, 0, NULL) ? name : NULL;
}

static bool send_step(Pipeline *pipeline, const PipelineStep *step)
{
    if (step->kind == STEP_SYNC)
        return PQpipelineSync(pipeline->connection);
    const int count = step->values ? (int)step->values->len : 0;
    const char *const *texts = step->values ? (const char *const *)step->values->pdata : NULL;
    if (!is_prepared(pipeline, step->values))
        return PQsendQueryParams(pipeline->connection, step->sql, count, NULL, texts, NULL, NULL, 0);
    const char *name = prepared_name(pipeline, step->sql);
    if (!name)
        return false;
    return PQsendQueryPrepared(pipeline->connection, name, count, texts, NULL, NULL, 0);
}

bool pipeline_send(Pipeline *pipeline, GError **error)
{
    bool sent = PQenterPipelineMode(pipeline->connection);
    while (sent && pipeline->queued.length > 0) {
        PipelineStep *step = g_queue_pop_head(&pipeline->queued);
        sent = send_step(pipeline, step);
        push_step(&pipeline->unanswered,
                  (PipelineStep){.kind = step->kind, .rows = step->rows, .refused = step->refused});
        step_free(step);
    }
    pipeline->queued_bytes = 0;
    if (!sent)
        return history_pg_fail_lost(pipeline->connection, error);
    return history_pg_flush(pipeline->connection, error);
}

bool pipeline_is_full(const Pipeline *pipeline)
{
    return pipeline->queued_bytes >= FULL_BYTES;
}

static void copy_rows(const PGresult *result, Rows *rows)
{
    rows->count = (size_t)PQntuples(result);
    rows->width = (size_t)PQnfields(result);
    for (int row = 0; row < PQntuples(result); row++)
        for (int i = 0; i < PQnfields(result); i++)
            g_ptr_array_add(rows->cells,
                            PQgetisnull(result, row, i) ? NULL : text_codes_decode(PQgetvalue(result, row, i)));
}

/* libpq gives a NULL after each statement's result. A second NULL means that nothing more will come. */
static PGresult *next_result(PGconn *connection, GError **error)
{
    for (int nulls = 0; nulls < 2; nulls++) {
        if (!history_pg_wait(connection, error))
            return NULL;
        PGresult *result = PQgetResult(connection);
        if (result)
            return result;
    }
    history_pg_fail_lost(connection, error);
    return NULL;
}

/*
 * False if the session is lost. A statement's own failure goes to `*failure`, unless that has one. A sync may bring
 * one too, from a commit.
 */
static bool read_answer(Pipeline *pipeline, const PipelineStep *step, GError **failure, GError **error)
{
    ExecStatusType status = PGRES_EMPTY_QUERY;
    do {
        g_autoptr(PGresult) result = next_result(pipeline->connection, error);
        if (!result)
            return false;
        status = PQresultStatus(result);
        if (status == PGRES_FATAL_ERROR && !*failure)
            history_pg_fail(pipeline->connection, result, failure);
        if (status == PGRES_TUPLES_OK && step->rows)
            copy_rows(result, step->rows);
    } while (step->kind == STEP_SYNC && status != PGRES_PIPELINE_SYNC);
    if (step->kind == STEP_PREPARE && status != PGRES_COMMAND_OK)
        g_hash_table_remove(pipeline->names, step->sql);
    return true;
}

/* Reads up to the next sync. Sets `*first_failure`, unless that has one. False if the session is lost. */
static bool read_to_sync(Pipeline *pipeline, GError **first_failure, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (bool synced = false; !synced; step_free(g_queue_pop_head(&pipeline->unanswered))) {
        const PipelineStep *step = g_queue_peek_head(&pipeline->unanswered);
        if (!read_answer(pipeline, step, &failure, error))
            return false;
        synced = step->kind == STEP_SYNC;
        if (step->refused)
            *step->refused = error_is(failure, ERROR_USAGE);
        if (step->refused && *step->refused)
            g_clear_error(&failure);
    }
    if (!*first_failure)
        *first_failure = g_steal_pointer(&failure);
    return true;
}

bool pipeline_finish(Pipeline *pipeline, GError **error)
{
    if (pipeline->queued.length == 0 && pipeline->unanswered.length == 0)
        return true;
    const PipelineStep *last = g_queue_peek_tail(&pipeline->queued);
    if (!last || last->kind != STEP_SYNC)
        pipeline_recover(pipeline, NULL);
    if (!pipeline_send(pipeline, error))
        return false;
    g_autoptr(GError) failure = NULL;
    while (pipeline->unanswered.length > 0)
        if (!read_to_sync(pipeline, &failure, error))
            return false;
    if (!PQexitPipelineMode(pipeline->connection))
        return history_pg_fail_lost(pipeline->connection, error);
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
