/*
 * A statement is POSTed to /v1/statement. Each reply is a JSON page, which may hold `columns`, `data` or an `error`,
 * and has a `nextUri` to GET while there is more. The result is complete only if the last page's state is FINISHED. A
 * DELETE of the latest `nextUri` cancels the statement.
 */
#include "checks/db/trino/protocol.h"

#include "common/json_util.h"

#include <string.h>

enum { MAX_ATTEMPTS = 6, FIRST_PAUSE_MILLISECONDS = 100, LONGEST_PAUSE_SECONDS = 30 };

static const char *const transient_errors[] = {
    "SERVER_STARTING_UP",   "SERVER_SHUTTING_DOWN",  "NO_NODES_AVAILABLE",       "REMOTE_TASK_ERROR",
    "REMOTE_TASK_MISMATCH", "REMOTE_HOST_GONE",      "TOO_MANY_REQUESTS_FAILED", "PAGE_TRANSPORT_TIMEOUT",
    "PAGE_TRANSPORT_ERROR", "CLUSTER_OUT_OF_MEMORY", "QUERY_QUEUE_FULL",         NULL,
};

/* Their messages quote a row's value, which must not reach an alert. */
static const char *const value_errors[] = {"INVALID_CAST_ARGUMENT", "INVALID_FUNCTION_ARGUMENT",
                                           "NUMERIC_VALUE_OUT_OF_RANGE", NULL};

static const char *text_member(const json_t *object, const char *name)
{
    const char *text = json_text_member(object, name);
    return text ? text : "";
}

static bool fail_statement(const json_t *failure, GError **error)
{
    const char *name = text_member(failure, "errorName");
    ErrorKind kind = g_str_equal(text_member(failure, "errorType"), "USER_ERROR") ? ERROR_USAGE : ERROR_FAILED;
    if (g_strv_contains(transient_errors, name))
        kind = ERROR_TRANSIENT;
    if (g_strv_contains(value_errors, name))
        return FAIL(error, kind, "a value of a row cannot be converted or computed (%s)", name);
    return FAIL(error, kind, "%s (%s)", text_member(failure, "message"), name);
}

static bool is_busy(long status)
{
    return status == 429 || status == 502 || status == 503 || status == 504;
}

/* Retrying is safe: a statement does not start until its first GET, and a repeated GET returns the same page. */
static bool request_with_retries(ClusterClient *client, const char *path, const GString *statement, ClusterReply *reply,
                                 GError **error)
{
    GTimeSpan pause = FIRST_PAUSE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    for (int attempt = 1;; attempt++, pause *= 2) {
        g_autoptr(GError) failure = NULL;
        *reply = (ClusterReply){0};
        if (cluster_client_request(client, statement ? "POST" : "GET", path, statement, reply, &failure)) {
            if (reply->status == 200)
                return true;
            if (!is_busy(reply->status) || attempt == MAX_ATTEMPTS)
                return cluster_client_fail_status(client, reply, error);
        } else if (!error_is(failure, ERROR_TRANSIENT) || attempt == MAX_ATTEMPTS) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!cluster_client_pause(client, CLAMP(reply->retry_after, pause, LONGEST_PAUSE_SECONDS * G_TIME_SPAN_SECOND),
                                  error))
            return false;
    }
}

static json_t *fetch_page(ClusterClient *client, const char *path, const GString *statement, GError **error)
{
    ClusterReply reply;
    if (!request_with_retries(client, path, statement, &reply, error))
        return NULL;
    json_error_t parse_error;
    json_t *page = json_loadb(reply.body->str, reply.body->len, JSON_ALLOW_NUL, &parse_error);
    if (!page)
        error_set(error, ERROR_FAILED, "the reply is not Trino's JSON (at byte %d); check the URL's host and port",
                  parse_error.position);
    return page;
}

/*
 * Only the path and query of `nextUri` are used, so that a reply cannot send credentials to another host or without
 * TLS.
 */
static char *next_path(const json_t *page)
{
    g_autofree char *path = NULL;
    g_autofree char *query = NULL;
    if (!g_uri_split(text_member(page, "nextUri"), G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, &query, NULL,
                     NULL) ||
        *path != '/')
        return NULL;
    return g_strjoin("?", path, query, NULL);
}

static void cancel(ClusterClient *client, const char *path)
{
    ClusterReply reply;
    g_autoptr(GError) failure = NULL;
    cluster_client_start_cleanup(client);
    if (!cluster_client_request(client, "DELETE", path, NULL, &reply, &failure))
        g_info("could not cancel a Trino query: %s", failure->message);
}

/* `path` is the statement's latest address, and NULL once the server is done with it. */
static bool follow_pages(ClusterClient *client, const GString *statement, char **path, PageSink sink, void *context,
                         GError **error)
{
    for (;;) {
        g_autoptr(json_t) page =
            *path ? fetch_page(client, *path, NULL, error) : fetch_page(client, "/v1/statement", statement, error);
        if (!page)
            return false;
        g_free(*path);
        *path = next_path(page);
        if (json_is_object(json_object_get(page, "error")))
            return fail_statement(json_object_get(page, "error"), error);
        if (!sink(context, page, error))
            return false;
        if (*path)
            continue;
        const char *state = text_member(json_object_get(page, "stats"), "state");
        if (json_text_member(page, "nextUri") || !g_str_equal(state, "FINISHED"))
            return FAIL(error, ERROR_FAILED, "the result ended before Trino said that it was complete");
        return true;
    }
}

bool trino_run(ClusterClient *client, const GString *statement, PageSink sink, void *context, GError **error)
{
    g_autofree char *path = NULL;
    bool finished = follow_pages(client, statement, &path, sink, context, error);
    if (path)
        cancel(client, path);
    return finished;
}
