#include "alerting/body_template.h"
#include "alerting/compose.h"
#include "alerting/console_links.h"
#include "alerting/post.h"
#include "alerting/signing.h"
#include "common/text.h"

/* Standard Webhooks advises bodies under 20 KB. The first table is sent whatever its size. */
enum { MAX_TABLES_BYTES = 16500, MAX_LATE_BYTES = 12000 };

static const ReplyRules rules = {0};

static void drop_passed_rules(json_t *table)
{
    json_t *outcomes = json_object_get(table, "rules");
    for (size_t i = json_array_size(outcomes); i-- > 0;)
        if (json_is_true(json_object_get(json_array_get(outcomes, i), "passed")))
            json_array_remove(outcomes, i);
}

/* TableResult, borrowed: the worst alert's first. */
static GPtrArray *message_results(const Message *message)
{
    const Alert *worst = message_worst(message);
    GPtrArray *results = g_ptr_array_new();
    g_ptr_array_extend(results, worst->results, NULL, NULL);
    for (guint i = 0; i < message->alerts->len; i++)
        if (message->alerts->pdata[i] != worst)
            g_ptr_array_extend(results, ((const Alert *)message->alerts->pdata[i])->results, NULL, NULL);
    return results;
}

/* Far more of these fit than results do. NULL unless the message is of many late syncs. */
static json_t *late_partitions(const Message *message, size_t *bytes)
{
    json_t *late = message->alerts->len > 1 ? json_array() : NULL;
    for (guint i = 0; late && i < message->alerts->len; i++) {
        const Alert *alert = message->alerts->pdata[i];
        g_autoptr(json_t) entry = json_pack("{ss ss?}", "table", alert->subject, "partition", alert->partition);
        const size_t size = json_dumpb(entry, NULL, 0, JSON_COMPACT) + 1;
        if (*bytes + size > MAX_LATE_BYTES)
            break;
        *bytes += size;
        json_array_append(late, entry);
    }
    return late;
}

/* `bytes` of their room are taken already. */
static json_t *tables_that_fit(const GPtrArray *results, const char *console_url, size_t bytes)
{
    json_t *tables = json_array();
    for (guint i = 0; i < results->len; i++) {
        g_autoptr(json_t) table = result_to_json(results->pdata[i], DETAIL_NO_ROW_VALUES);
        g_autofree char *page = console_link_result(console_url, results->pdata[i]);
        if (page)
            json_object_set_new(table, "console_url", json_string(page));
        if (json_dumpb(table, NULL, 0, JSON_COMPACT) > MAX_TABLES_BYTES)
            drop_passed_rules(table);
        bytes += json_dumpb(table, NULL, 0, JSON_COMPACT) + 1;
        if (i > 0 && bytes > MAX_TABLES_BYTES)
            break;
        json_array_append(tables, table);
    }
    return tables;
}

static char *standard_body(const Channel *channel, const Message *message)
{
    const Alert *alert = message_worst(message);
    const TableResult *result = alert_result(alert);
    g_autoptr(GPtrArray) results = message_results(message);
    g_autoptr(Wording) wording = compose_wording(message, channel->language);
    g_autofree char *timestamp = instant_rfc3339(alert->created_at);
    size_t late_bytes = 0;
    json_t *late = late_partitions(message, &late_bytes);
    json_t *tables = tables_that_fit(results, message->console_url, late_bytes);
    const json_int_t omitted = (json_int_t)(results->len - json_array_size(tables));
    json_t *data =
        json_pack("{so sI ss ss? ss? ss ss ss ss?}", "tables", tables, "omitted_tables", omitted, "event",
                  event_name(alert->event), "incident", alert->incident, "problem",
                  alert->incident ? problem_name(alert->problem) : NULL, "subject", alert->subject, "severity",
                  severity_name(alert->severity), "summary", wording->summary, "command", wording->command);
    json_object_update_new(data,
                           json_pack("{ss? ss? ss?}", "matter", alert_matter(alert), "runbook",
                                     result ? result->runbook : NULL, "job_url", result ? result->job_url : NULL));
    g_autofree char *page =
        late ? console_link_incidents(message->console_url) : console_link_alert(message->console_url, alert);
    if (page)
        json_object_set_new(data, "console_url", json_string(page));
    if (late)
        json_object_set_new(data, "late", late);
    if (alert->recurs_since)
        json_object_set_new(data, "recurs_since", json_string(alert->recurs_since));
    if (alert_day(alert) > 0)
        json_object_set_new(data, "day", json_integer(alert_day(alert)));
    if (alert->event == EVENT_TEXT)
        json_object_set_new(data, "text", json_pack("s?", alert->text));
    if (alert->event == EVENT_RESOLVED)
        json_object_set_new(data, "resolution", json_string(resolution_name(alert->resolution)));
    g_autoptr(json_t) body =
        json_pack("{ss ss so}", "type", webhook_event_type(message), "timestamp", timestamp, "data", data);
    return json_dumps(body, JSON_COMPACT);
}

static SendOutcome send_webhook(const Channel *channel, const Message *message, GError **error)
{
    g_autofree char *body =
        channel->body_template ? body_template_fill(channel, message) : standard_body(channel, message);
    const int64_t seconds = message->now / G_USEC_PER_SEC;
    g_autofree char *signature = channel->secret ? sign_webhook(channel->secret, message->id, seconds, body) : NULL;
    g_autofree char *id_header = g_strconcat("webhook-id: ", message->id, NULL);
    g_autofree char *time_header = g_strdup_printf("webhook-timestamp: %" G_GINT64_FORMAT, seconds);
    g_autofree char *signature_header = signature ? g_strconcat("webhook-signature: ", signature, NULL) : NULL;
    char *const headers[] = {id_header, time_header, signature_header, NULL};
    return post_text(channel, channel->url, body, headers, &rules, error);
}

static bool check_webhook(const Channel *channel, GError **error)
{
    if (channel->secret && !sign_webhook_secrets_are_valid(channel->secret))
        return FAIL(error, ERROR_USAGE,
                    "secret must be whsec_ and Base64; make one with: echo whsec_$(openssl rand -base64 32)");
    if (channel->group_wait > 0 && !channel->body_template)
        return FAIL(error, ERROR_USAGE, "group_wait needs a body_template: the standard body holds one incident");
    if (!post_check(channel, error))
        return false;
    return !channel->body_template || body_template_check(channel, error);
}

const ChannelType channel_webhook = {
    .name = "webhook",
    .settings = (const char *const[]){"secret", "headers", "body_template", "group_wait", NULL},
    .merges_late = true,
    .check = check_webhook,
    .send = send_webhook,
};
