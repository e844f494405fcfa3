#include "alerting/compose.h"
#include "alerting/mail.h"
#include "alerting/transfer.h"

#include <string.h>

static const TextLimits limits = {.max_bytes = 256 << 10, .max_in_full = 20};

typedef struct {
    const char *unsent;
    size_t length;
} Upload;

static size_t upload(char *buffer, size_t size, size_t count, void *context)
{
    Upload *mail = context;
    const size_t length = MIN(size * count, mail->length);
    memcpy(buffer, mail->unsent, length);
    mail->unsent += length;
    mail->length -= length;
    return length;
}

typedef struct {
    GString *refusal; /* the server's last 4xx or 5xx line */
    bool temporary;   /* one of them was a 4xx */
} SmtpReplies;

static size_t collect_reply(const char *line, size_t size, size_t count, void *context)
{
    SmtpReplies *replies = context;
    if (size * count > 0 && (*line == '4' || *line == '5')) {
        g_string_append_len(g_string_truncate(replies->refusal, 0), line, (gssize)(size * count));
        replies->temporary = replies->temporary || *line == '4';
    }
    return size * count;
}

static CurlList *address_envelope(CURL *handle, const Channel *channel)
{
    CurlList *recipients = NULL;
    for (char **to = channel->to; *to; to++) {
        g_autofree char *address = mail_address(*to);
        recipients = curl_slist_append(recipients, address);
    }
    g_autofree char *sender = mail_address(channel->from);
    curl_easy_setopt(handle, CURLOPT_MAIL_FROM, sender);
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT, recipients);

    /* One colleague who has left must not keep an alert from the others. */
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
    return recipients;
}

/* Mail to a relay on this host crosses no network, so there STARTTLS is used only if it is offered. */
static long tls_policy(const Channel *channel)
{
    static const char *const this_host[] = {"localhost", "127.0.0.1", "::1", NULL};
    if (channel->starttls != STARTTLS_AUTO)
        return channel->starttls == STARTTLS_ON ? CURLUSESSL_ALL : CURLUSESSL_NONE;
    g_autoptr(GUri) uri = g_uri_parse(channel->url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    const bool anonymous = uri && !channel->user && !g_uri_get_user(uri) && !channel->ca_file;
    return anonymous && g_strv_contains(this_host, g_uri_get_host(uri)) ? CURLUSESSL_TRY : CURLUSESSL_ALL;
}

static SendStatus status_of(CURLcode code, const SmtpReplies *replies, const Upload *mail)
{
    if (code == CURLE_USE_SSL_FAILED || code == CURLE_PEER_FAILED_VERIFICATION)
        return SEND_REFUSED;
    if (replies->temporary || code == CURLE_OPERATION_TIMEDOUT ||
        (replies->refusal->len == 0 && code != CURLE_LOGIN_DENIED))
        return SEND_FAILED;
    return mail->length == 0 ? SEND_REJECTED : SEND_REFUSED;
}

static SendOutcome transmit(const Channel *channel, const char *text, GError **error)
{
    g_autoptr(GString) refusal = g_string_new(NULL);
    SmtpReplies replies = {.refusal = refusal};
    Upload mail = {.unsent = text, .length = strlen(text)};
    CURL *handle = transfer_new(channel->url, "smtp,smtps", channel->ca_file, channel->timeout);
    g_autoptr(CurlList) recipients = address_envelope(handle, channel);

    /* The transfer's timeout does not cover the wait for the reply to QUIT. */
    curl_easy_setopt(handle, CURLOPT_SERVER_RESPONSE_TIMEOUT, (long)(channel->timeout / G_TIME_SPAN_SECOND + 1));
    curl_easy_setopt(handle, CURLOPT_USE_SSL, tls_policy(channel));
    curl_easy_setopt(handle, CURLOPT_USERNAME, channel->user);
    curl_easy_setopt(handle, CURLOPT_PASSWORD, channel->password);
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, upload);
    curl_easy_setopt(handle, CURLOPT_READDATA, &mail);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, collect_reply);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &replies);

    g_autoptr(GError) failure = NULL;
    const CURLcode code = transfer_run(handle, &failure);
    curl_easy_cleanup(handle);
    g_autofree char *said = transfer_quote(refusal->str);
    if (code == CURLE_OK) {
        if (*said)
            g_warning("channel %s: the mail was sent, but the server refused a recipient: %s", channel->name, said);
        return (SendOutcome){.status = SEND_DONE};
    }
    error_set(error, (ErrorKind)failure->code, "%s%s%s", said, *said ? ": " : "", failure->message);
    return (SendOutcome){.status = status_of(code, &replies, &mail)};
}

static SendOutcome send_email(const Channel *channel, const Message *message, GError **error)
{
    g_autoptr(ComposedText) composed = compose_text(message, channel->language, limits);
    g_autofree char *text = mail_write(channel, message, composed);
    return transmit(channel, text, error);
}

static bool check_email(const Channel *channel, GError **error)
{
    if (!channel->url)
        return true;
    g_autoptr(GUri) uri = transfer_parse_url(channel->url, "smtp", error);
    if (!uri)
        return false;
    if (channel->password && !channel->user && !g_uri_get_user(uri))
        return FAIL(error, ERROR_USAGE, "password needs a user");
    return true;
}

const ChannelType channel_email = {
    .name = "email",
    .settings = (const char *const[]){"from", "to", "user", "password", "starttls", "group_wait", NULL},
    .required = (const char *const[]){"from", "to", NULL},
    .takes_text = true,
    .check = check_email,
    .send = send_email,
};
