/* The connection to a cluster's front door, through libcurl: HTTP requests or plain bytes, with or without TLS. */
#pragma once

#include "checks/db/db.h"
#include "common/url.h"

/* One page or batch of rows, after decompression. Servers aim at a few megabytes. */
enum { MAX_REPLY_BYTES = 64 << 20 };

typedef struct Link Link;

MUST_CHECK bool link_check_url(const Url *url, GError **error);

/*
 * Connects to nothing yet. The URL's `sslmode` wins over `prefer_tls`. The server has connect_timeout for its first
 * answer, and query_timeout for all that comes before the first statement.
 */
Link *link_new(const Db *db, const Url *url, int32_t plain_port, int32_t tls_port, bool prefer_tls);
void link_free(Link *link);

/* From now on, waits end when db_must_stop(). */
void link_start_statement(Link *link);

/* From now on, waits end only after a few seconds: for cancelling and closing. */
void link_start_farewell(Link *link);

MUST_CHECK bool link_pause(Link *link, GTimeSpan span, GError **error);

/* Both take effect for all later requests. A header's value must be free of control characters. */
void link_set_login(Link *link, const char *user, const char *password);
MUST_CHECK bool link_add_header(Link *link, const char *name, const char *value, GError **error);

typedef struct {
    long status;
    GString *body;         /* lives until the next request */
    GTimeSpan retry_after; /* 0 if the reply names none */
} LinkReply;

/* Any status is a reply. A request with a body is never sent twice. */
MUST_CHECK bool link_request(Link *link, const char *method, const char *path, const GString *body, LinkReply *reply,
                             GError **error);

/* Fails, with the kind of error that the reply's status stands for. */
bool link_refuse_status(const Link *link, const LinkReply *reply, GError **error);

/* Plain bytes. link_connect() drops any earlier connection. */
MUST_CHECK bool link_connect(Link *link, GError **error);
MUST_CHECK bool link_send(Link *link, const GString *bytes, GError **error);

/* Exactly `length` bytes, which live until the next call. */
const GString *link_receive(Link *link, size_t length, GError **error);
