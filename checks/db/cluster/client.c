#include "checks/db/cluster/client.h"

#include "checks/db/tls.h"
#include "common/interrupt.h"

#include <curl/curl.h>
#include <poll.h>
#include <string.h>

enum { POLL_MILLISECONDS = 50, FAREWELL_SECONDS = 5, MAX_QUOTED_BYTES = 200, HTTPS_PORT = 443 };

struct Link {
    const Db *db;
    CURL *curl;
    struct curl_slist *headers;
    char *origin;
    TlsMode tls;
    bool has_answered;
    bool in_farewell;
    int64_t first_answer_deadline;
    int64_t deadline;
    const char *unsent;
    size_t unsent_length;
    GString *received;
    char detail[CURL_ERROR_SIZE];
};

static int64_t deadline_after(GTimeSpan limit)
{
    return g_get_monotonic_time() + limit;
}

static bool may_go_on(const Link *link, GError **error)
{
    if (!link->in_farewell && (interrupt_requested() || link->db->stop == STOP_INTERRUPT))
        return FAIL(error, ERROR_INTERRUPTED, "interrupted");
    int64_t deadline = link->has_answered ? link->deadline : MIN(link->deadline, link->first_answer_deadline);
    if ((!link->in_farewell && db_must_stop(link->db)) || g_get_monotonic_time() > deadline)
        return FAIL(error, link->has_answered ? ERROR_TIMEOUT : ERROR_UNREACHABLE, "%s did not answer in time",
                    link->origin);
    return true;
}

static int on_progress(void *link, G_GNUC_UNUSED curl_off_t to_read, G_GNUC_UNUSED curl_off_t read,
                       G_GNUC_UNUSED curl_off_t to_write, G_GNUC_UNUSED curl_off_t written)
{
    return !may_go_on(link, NULL);
}

static size_t on_reply_bytes(const char *data, size_t size, size_t count, void *context)
{
    Link *link = context;
    if (link->received->len + size * count > MAX_REPLY_BYTES)
        return 0;
    g_string_append_len(link->received, data, (gssize)(size * count));
    return size * count;
}

/* libcurl cannot rewind a body given this way, so it cannot repeat a request behind our back. */
static size_t on_body_wanted(char *out, size_t size, size_t count, void *context)
{
    Link *link = context;
    size_t length = MIN(size * count, link->unsent_length);
    memcpy(out, link->unsent, length);
    link->unsent += length;
    link->unsent_length -= length;
    return length;
}

static void configure(Link *link)
{
    const ConnectionSpec *spec = link->db->spec;
    CURL *curl = link->curl;
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)(spec->connect_timeout / G_TIME_SPAN_MILLISECOND));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, link->detail);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "odsrecon/" ODSRECON_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_COOKIEFILE, ""); /* load balancers pin a session with a cookie */
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, link);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_reply_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, link);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_body_wanted);
    curl_easy_setopt(curl, CURLOPT_READDATA, link);
    if (link->tls == TLS_VERIFY_CA)
        curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    if (spec->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, spec->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

bool link_check_url(const Url *url, GError **error)
{
    TlsMode mode;
    if (!tls_mode_of(url, NULL, &mode, error))
        return false;
    if (mode == TLS_PREFER)
        return FAIL(error, ERROR_USAGE, "a %s server's port has TLS or has not; set sslmode to require or disable",
                    url->scheme);
    return url->host || FAIL(error, ERROR_USAGE, "the URL names no host; write %s://user@host:port/…", url->scheme);
}

Link *link_new(const Db *db, const Url *url, int32_t plain_port, int32_t tls_port, bool prefer_tls)
{
    TlsMode mode = TLS_UNSTATED;
    if (!tls_mode_of(url, db->spec->ca_file, &mode, NULL) ||
        (mode == TLS_UNSTATED && (prefer_tls || url->port == HTTPS_PORT)))
        mode = TLS_VERIFY_FULL;
    Link *link = g_new0(Link, 1);
    link->db = db;
    link->tls = mode;
    bool secure = mode >= TLS_VERIFY_CA;
    int32_t port = url->port ? url->port : secure ? tls_port : plain_port;
    link->origin = g_uri_join(G_URI_FLAGS_NONE, secure ? "https" : "http", NULL, url->host, port, "", NULL, NULL);
    link->headers = curl_slist_append(NULL, "Expect:");
    link->received = g_string_new(NULL);
    link->curl = curl_easy_init();
    g_assert(link->curl);
    configure(link);
    link->first_answer_deadline = deadline_after(db->spec->connect_timeout);
    link->deadline = deadline_after(db->spec->query_timeout);
    return link;
}

void link_free(Link *link)
{
    if (!link)
        return;
    curl_easy_cleanup(link->curl);
    curl_slist_free_all(link->headers);
    g_string_free(link->received, TRUE);
    g_free(link->origin);
    g_free(link);
}

void link_start_statement(Link *link)
{
    link->in_farewell = false;
    link->deadline = INT64_MAX;
}

void link_start_farewell(Link *link)
{
    link->deadline = deadline_after(FAREWELL_SECONDS * G_TIME_SPAN_SECOND);
    link->in_farewell = true;
}

bool link_pause(Link *link, GTimeSpan span, GError **error)
{
    const GTimeSpan step = POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    for (; may_go_on(link, error); span -= step) {
        if (span <= 0)
            return true;
        g_usleep((gulong)MIN(span, step));
    }
    return false;
}

static bool refuse_size(const Link *link, GError **error)
{
    return FAIL(error, ERROR_FAILED, "a reply from %s is larger than the limit of %d MB", link->origin,
                MAX_REPLY_BYTES >> 20);
}

static bool check_code(const Link *link, CURLcode code, GError **error)
{
    if (code == CURLE_OK)
        return true;
    if (!may_go_on(link, error))
        return false;
    const char *detail = *link->detail ? link->detail : curl_easy_strerror(code);
    switch (code) {
    case CURLE_WRITE_ERROR:
        return refuse_size(link, error);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return FAIL(error, ERROR_USAGE, "cannot trust %s: %s; name its certificate's authority in ca_file",
                    link->origin, detail);
    case CURLE_SSL_CONNECT_ERROR:
        return FAIL(error, ERROR_UNREACHABLE, "no TLS with %s: %s; if it has none, add ?sslmode=disable to the URL",
                    link->origin, detail);
    default:
        if (link->has_answered)
            return FAIL(error, ERROR_TRANSIENT, "lost the connection to %s: %s", link->origin, detail);
        return FAIL(error, ERROR_UNREACHABLE, "cannot reach %s: %s", link->origin, detail);
    }
}

void link_set_login(Link *link, const char *user, const char *password)
{
    curl_easy_setopt(link->curl, CURLOPT_USERNAME, user);
    curl_easy_setopt(link->curl, CURLOPT_PASSWORD, password);
}

bool link_add_header(Link *link, const char *name, const char *value, GError **error)
{
    for (const char *c = value; *c; c++)
        if (g_ascii_iscntrl(*c))
            return FAIL(error, ERROR_USAGE, "the value for the header %s holds a control character", name);
    g_autofree char *line = g_strdup_printf("%s: %s", name, value);
    link->headers = curl_slist_append(link->headers, line);
    return true;
}

bool link_request(Link *link, const char *method, const char *path, const GString *body, LinkReply *reply,
                  GError **error)
{
    g_autofree char *address = g_strconcat(link->origin, path, NULL);
    curl_easy_setopt(link->curl, CURLOPT_URL, address);
    curl_easy_setopt(link->curl, CURLOPT_HTTPHEADER, link->headers);
    curl_easy_setopt(link->curl, CURLOPT_HTTPGET, 1L);
    if (body) {
        link->unsent = body->str;
        link->unsent_length = body->len;
        curl_easy_setopt(link->curl, CURLOPT_POST, 1L);
        curl_easy_setopt(link->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->len);
    }
    curl_easy_setopt(link->curl, CURLOPT_CUSTOMREQUEST, method);
    g_string_truncate(link->received, 0);
    if (!may_go_on(link, error) || !check_code(link, curl_easy_perform(link->curl), error))
        return false;

    curl_off_t seconds = 0;
    curl_easy_getinfo(link->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(link->curl, CURLINFO_RETRY_AFTER, &seconds);
    reply->retry_after = CLAMP(seconds, 0, G_MAXINT32) * G_TIME_SPAN_SECOND;
    reply->body = link->received;
    link->has_answered = true;
    return true;
}

bool link_refuse_status(const Link *link, const LinkReply *reply, GError **error)
{
    g_autofree char *words = g_strndup(reply->body->str, MAX_QUOTED_BYTES);
    g_strstrip(g_strdelimit(words, "\r\n", ' '));
    if (reply->status == 401 || reply->status == 403)
        return FAIL(error, ERROR_USAGE, "%s refused the login (HTTP %ld %s); check the user, and the password or token",
                    link->origin, reply->status, words);
    bool passing = reply->status == 429 || reply->status == 410 || reply->status >= 500;
    return FAIL(error, passing ? ERROR_TRANSIENT : ERROR_FAILED, "%s answered HTTP %ld %s", link->origin, reply->status,
                words);
}

bool link_connect(Link *link, GError **error)
{
    curl_easy_cleanup(link->curl);
    link->curl = curl_easy_init();
    g_assert(link->curl);
    configure(link);
    curl_easy_setopt(link->curl, CURLOPT_URL, link->origin);
    curl_easy_setopt(link->curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(link->curl, CURLOPT_SSL_ENABLE_ALPN, 0L);
    return check_code(link, curl_easy_perform(link->curl), error);
}

/* Follows a send or receive, and waits a moment if that would have blocked. */
static bool settle(const Link *link, CURLcode code, short events, GError **error)
{
    if (code != CURLE_AGAIN)
        return check_code(link, code, error);
    struct pollfd watched = {.events = events};
    curl_easy_getinfo(link->curl, CURLINFO_ACTIVESOCKET, &watched.fd);
    poll(&watched, 1, POLL_MILLISECONDS);
    return true;
}

bool link_send(Link *link, const GString *bytes, GError **error)
{
    for (size_t done = 0; done < bytes->len;) {
        size_t count = 0;
        if (!may_go_on(link, error) ||
            !settle(link, curl_easy_send(link->curl, bytes->str + done, bytes->len - done, &count), POLLOUT, error))
            return false;
        done += count;
    }
    return true;
}

const GString *link_receive(Link *link, size_t length, GError **error)
{
    if (length > MAX_REPLY_BYTES) {
        refuse_size(link, error);
        return NULL;
    }
    g_string_set_size(link->received, length);
    for (size_t done = 0; done < length;) {
        size_t count = 0;
        CURLcode code = curl_easy_recv(link->curl, link->received->str + done, length - done, &count);
        if (!may_go_on(link, error) ||
            !settle(link, code == CURLE_OK && !count ? CURLE_GOT_NOTHING : code, POLLIN, error))
            return NULL;
        done += count;
    }
    link->has_answered = true;
    return link->received;
}
