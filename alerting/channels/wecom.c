#include "alerting/compose.h"
#include "alerting/post.h"
#include "common/text.h"

static const TextLimits limits = {.max_bytes = 2048, .escape = text_escape_chat, .max_in_full = 3};

static const ReplyCode codes[] = {
    {45009, SEND_FAILED, G_TIME_SPAN_MINUTE, NULL},
    {93000, SEND_REFUSED, 0, "check the key in url"},
    {40058, SEND_REJECTED, 0, NULL},
    {0},
};
static const ReplyRules rules = {.code_field = "errcode", .text_field = "errmsg", .codes = codes};

static SendOutcome send_wecom(const Channel *channel, const Message *message, GError **error)
{
    json_t *mobiles = json_array(), *users = json_array();
    for (char *const *person = message_mentions(channel, message); *person; person++)
        json_array_append_new(mention_is_mobile(*person) ? mobiles : users,
                              json_string(g_str_equal(*person, MENTION_ALL) ? "@all" : *person));
    g_autofree char *text = compose_plain_text(message, channel->language, limits);
    json_t *body = json_pack("{ss s{ss so so}}", "msgtype", "text", "text", "content", text, "mentioned_list", users,
                             "mentioned_mobile_list", mobiles);
    return post_json(channel, channel->url, body, &rules, error);
}

const ChannelType channel_wecom = {
    .name = "wecom",
    .settings = (const char *const[]){"mention", "group_wait", NULL},
    .takes_text = true,
    .rate_count = 18,
    .rate_span = G_TIME_SPAN_MINUTE,
    .check = post_check,
    .send = send_wecom,
};
