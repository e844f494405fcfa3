#include "alerting/compose.h"
#include "alerting/post.h"
#include "alerting/wording.h"
#include "common/text.h"

static const TextLimits limits = {.max_bytes = 16000};
static const ReplyRules rules = {.throttled_for = 2 * G_TIME_SPAN_MINUTE};

static json_t *payload(const Channel *channel, const Message *message)
{
    const Alert *alert = message_first(message);
    g_autoptr(Wording) wording = wording_new(alert, channel->language, message->config_path);
    g_autoptr(ComposedText) composed = compose_text(message, channel->language, limits);
    g_autofree char *subject = text_line(alert->subject, 255);
    const bool test = alert->event == EVENT_TEST;
    json_t *details = json_pack("{ss ss* ss* ss*}", "message", composed->body, "partition", alert->partition, "owner",
                                alert->owner, "command", wording->command);
    return json_pack("{ss ss ss ss ss so}", "summary", wording->summary, "source", "odsrecon", "severity",
                     test ? "info" : severity_name(alert->severity), "component", subject, "class",
                     test ? "test" : problem_name(alert->problem), "custom_details", details);
}

static SendOutcome send_event(const Channel *channel, const Message *message, bool trigger, GError **error)
{
    const Alert *alert = message_first(message);
    json_t *body =
        json_pack("{ss ss ss so*}", "routing_key", channel->routing_key, "event_action",
                  trigger ? "trigger" : "resolve", "dedup_key", alert->incident ? alert->incident : message->id,
                  "payload", trigger ? payload(channel, message) : NULL);
    return post_json(channel, channel->url, body, &rules, error);
}

static SendOutcome send_pagerduty(const Channel *channel, const Message *message, GError **error)
{
    const AlertEvent event = message_first(message)->event;
    const SendOutcome outcome = send_event(channel, message, event != EVENT_RESOLVED, error);
    return event == EVENT_TEST && outcome.status == SEND_DONE ? send_event(channel, message, false, error) : outcome;
}

const ChannelType channel_pagerduty = {
    .name = "pagerduty",
    .settings = (const char *const[]){"routing_key", NULL},
    .required = (const char *const[]){"routing_key", NULL},
    .default_url = "https://events.pagerduty.com/v2/enqueue",
    .rate_count = 110,
    .rate_span = G_TIME_SPAN_MINUTE,
    .check = post_check,
    .send = send_pagerduty,
};
