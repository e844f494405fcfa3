#include "alerting/transfer.h"

#include "common/interrupt.h"
#include "common/secret.h"
#include "common/text.h"

#include <string.h>

/* A shorter piece of a URL is an ordinary word, which would be blanked out of every message. */
enum { MIN_TOKEN_BYTES = 16 };
enum { QUOTED_BYTES = 200 };

static int stop_on_interrupt(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t to_read,
                             G_GNUC_UNUSED curl_off_t read, G_GNUC_UNUSED curl_off_t to_write,
                             G_GNUC_UNUSED curl_off_t written)
{
    return interrupt_requested();
}

CURL *transfer_new(const char *url, const char *protocols, const char *ca_file, GTimeSpan timeout)
{
    CURL *handle = curl_easy_init();
    g_assert(handle);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, protocols);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)MAX(timeout / G_TIME_SPAN_MILLISECOND, 1));
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, stop_on_interrupt);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "odsrecon/" ODSRECON_VERSION);
    if (ca_file) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    return handle;
}

static ErrorKind failure_kind(CURLcode code)
{
    switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
        return ERROR_INTERRUPTED;
    case CURLE_OPERATION_TIMEDOUT:
        return ERROR_TIMEOUT;
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        return ERROR_UNREACHABLE;
    default:
        return ERROR_TRANSIENT;
    }
}

static const char *failure_advice(CURLcode code)
{
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return "; if the certificate comes from a private authority, name that in ca_file";
    case CURLE_USE_SSL_FAILED:
        return "; use smtps://, or set starttls = false to send in clear";
    case CURLE_LOGIN_DENIED:
        return "; check user and password";
    default:
        return "";
    }
}

CURLcode transfer_run(CURL *handle, GError **error)
{
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail);
    const CURLcode code = curl_easy_perform(handle);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, NULL);
    if (code != CURLE_OK)
        error_set(error, failure_kind(code), "%s%s", *detail ? detail : curl_easy_strerror(code), failure_advice(code));
    return code;
}

/* Services put the credential in the path or the query, and some repeat it alone in their replies. */
static void register_tokens(const char *text)
{
    g_auto(GStrv) pieces = g_strsplit_set(text ? text : "", "/&=", -1);
    for (char **piece = pieces; *piece; piece++)
        if (strlen(*piece) >= MIN_TOKEN_BYTES)
            secret_register(*piece);
}

GUri *transfer_parse_url(const char *url, const char *plain, GError **error)
{
    secret_register(url);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    g_autofree char *secure = g_strconcat(plain, "s", NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || strpbrk(url, " \t\r\n") ||
        !(g_str_equal(g_uri_get_scheme(uri), plain) || g_str_equal(g_uri_get_scheme(uri), secure))) {
        error_set(error, ERROR_USAGE, "the URL must begin with %s://HOST or %s://HOST, and hold no spaces", secure,
                  plain);
        return NULL;
    }
    secret_register(g_uri_get_password(uri));
    register_tokens(g_uri_get_path(uri));
    register_tokens(g_uri_get_query(uri));
    return g_steal_pointer(&uri);
}

/* Secrets go before the text is cut, which could leave half of one. */
char *transfer_quote(const char *said)
{
    g_autofree char *scrubbed = secret_scrub(said ? said : "");
    return g_strstrip(text_line(scrubbed, QUOTED_BYTES));
}
