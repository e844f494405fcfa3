#include "alerting/compose.h"
#include "alerting/post.h"
#include "common/text.h"

static const TextLimits limits = {.max_bytes = 16000};
static const ReplyRules rules = {.throttled_for = 2 * G_TIME_SPAN_MINUTE};

static json_t *links(const ComposedText *composed)
{
    json_t *list = composed->links->len > 0 ? json_array() : NULL;
    for (guint i = 0; i < composed->links->len; i++) {
        const Field *link = composed->links->pdata[i];
        json_array_append_new(list, json_pack("{ss ss}", "href", link->value, "text", link->name));
    }
    return list;
}

static json_t *payload(const Channel *channel, const Message *message, const ComposedText *composed)
{
    const Alert *alert = message_worst(message);
    g_autoptr(Wording) wording = compose_wording(message, channel->language);
    g_autofree char *subject = text_line(alert->subject, 255);
    const bool test = alert->event == EVENT_TEST;
    json_t *details = json_pack("{ss ss* ss* ss*}", "message", composed->body, "partition", alert->partition, "owner",
                                alert->owner, "command", wording->command);
    return json_pack("{ss ss ss ss ss so}", "summary", wording->summary, "source", "odsrecon", "severity",
                     test ? "info" : severity_name(alert->severity), "component", subject, "class",
                     test ? "test" : problem_name(alert->problem), "custom_details", details);
}

static SendOutcome resolve(const Channel *channel, const char *key, GError **error)
{
    json_t *body =
        json_pack("{ss ss ss}", "routing_key", channel->routing_key, "event_action", "resolve", "dedup_key", key);
    return post_json(channel, channel->url, body, &rules, error);
}

static SendOutcome trigger(const Channel *channel, const Message *message, const char *key, GError **error)
{
    g_autoptr(ComposedText) composed = compose_text(message, channel->language, limits);
    json_t *body =
        json_pack("{ss ss ss so so*}", "routing_key", channel->routing_key, "event_action", "trigger", "dedup_key", key,
                  "payload", payload(channel, message, composed), "links", links(composed));
    return post_json(channel, channel->url, body, &rules, error);
}

static SendOutcome send_pagerduty(const Channel *channel, const Message *message, GError **error)
{
    const Alert *alert = message_first(message);
    SendOutcome outcome = {.status = SEND_DONE};
    if (alert->event != EVENT_RESOLVED)
        outcome = trigger(channel, message, alert->incident ? alert_matter(alert) : message->id, error);
    if (alert->event == EVENT_TEST && outcome.status == SEND_DONE)
        return resolve(channel, message->id, error);
    const GPtrArray *ended = message->ended_matters;
    for (guint i = 0; ended && i < ended->len && outcome.status == SEND_DONE; i++)
        outcome = resolve(channel, ended->pdata[i], error);
    return outcome;
}

const ChannelType channel_pagerduty = {
    .name = "pagerduty",
    .settings = (const char *const[]){"routing_key", NULL},
    .required = (const char *const[]){"routing_key", NULL},
    .default_url = "https://events.pagerduty.com/v2/enqueue",
    .keeps_pages = true,
    .merges_late = true,
    .rate_count = 110,
    .rate_span = G_TIME_SPAN_MINUTE,
    .check = post_check,
    .send = send_pagerduty,
};
