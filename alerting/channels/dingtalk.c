#include "alerting/compose.h"
#include "alerting/post.h"
#include "alerting/signing.h"
#include "common/text.h"

#include <string.h>

#define BLOCKED_FOR (10 * G_TIME_SPAN_MINUTE)
#define BAD_ROBOT "check the access token in url, and that the robot is enabled"

static const TextLimits limits = {.max_bytes = 16000, .escape = text_escape_chat, .max_in_full = 3};

static const ReplyCode codes[] = {
    {130101, SEND_FAILED, BLOCKED_FOR, NULL},
    {410100, SEND_FAILED, BLOCKED_FOR, NULL},
    {310000, SEND_REFUSED, 0, "check secret, this host's clock, and the robot's keyword (use odsrecon) and IP rules"},
    {300005, SEND_REFUSED, 0, BAD_ROBOT},
    {400101, SEND_REFUSED, 0, BAD_ROBOT},
    {400102, SEND_REFUSED, 0, BAD_ROBOT},
    {400106, SEND_REFUSED, 0, BAD_ROBOT},
    {430101, SEND_REJECTED, 0, NULL},
    {430102, SEND_REJECTED, 0, NULL},
    {430103, SEND_REJECTED, 0, NULL},
    {430104, SEND_REJECTED, 0, NULL},
    {460101, SEND_REJECTED, 0, NULL},
    {0},
};
static const ReplyRules rules = {.code_field = "errcode", .text_field = "errmsg", .codes = codes};

static char *signed_url(const Channel *channel, int64_t now)
{
    if (!channel->secret)
        return g_strdup(channel->url);
    const int64_t milliseconds = now / G_TIME_SPAN_MILLISECOND;
    g_autofree char *signature = sign_dingtalk(channel->secret, milliseconds);
    g_autofree char *escaped = g_uri_escape_string(signature, NULL, FALSE);
    return g_strdup_printf("%s%ctimestamp=%" G_GINT64_FORMAT "&sign=%s", channel->url,
                           strchr(channel->url, '?') ? '&' : '?', milliseconds, escaped);
}

static json_t *mentions(char *const *people)
{
    json_t *mobiles = json_array(), *users = json_array();
    bool everyone = false;
    for (; *people; people++) {
        if (g_str_equal(*people, MENTION_ALL))
            everyone = true;
        else
            json_array_append_new(mention_is_mobile(*people) ? mobiles : users, json_string(*people));
    }
    return json_pack("{so so sb}", "atMobiles", mobiles, "atUserIds", users, "isAtAll", everyone);
}

static SendOutcome send_dingtalk(const Channel *channel, const Message *message, GError **error)
{
    g_autofree char *text = compose_plain_text(message, channel->language, limits);
    g_autofree char *url = signed_url(channel, message->now);
    json_t *body = json_pack("{ss s{ss} so ss}", "msgtype", "text", "text", "content", text, "at",
                             mentions(message_mentions(channel, message)), "msgUuid", message->id);
    return post_json(channel, url, body, &rules, error);
}

/* The robot takes 20 a minute; the rest is left for failed attempts and tests, since one too many blocks it. */
const ChannelType channel_dingtalk = {
    .name = "dingtalk",
    .settings = (const char *const[]){"secret", "mention", "group_wait", NULL},
    .takes_text = true,
    .rate_count = 15,
    .rate_span = G_TIME_SPAN_MINUTE,
    .check = post_check,
    .send = send_dingtalk,
};
