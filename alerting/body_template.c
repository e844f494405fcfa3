#include "alerting/body_template.h"

#include "alerting/compose.h"
#include "alerting/console_links.h"
#include "alerting/post.h"
#include "alerting/wording.h"
#include "common/template.h"
#include "common/text.h"

#include <string.h>

static const TextLimits limits = {.max_bytes = 4000, .max_in_full = 3};

typedef enum { BODY_JSON, BODY_FORM, BODY_XML, BODY_PLAIN } BodyKind;

typedef struct {
    GPtrArray *fields; /* Field */
    BodyKind kind;
} BodyValues;

static BodyKind body_kind(const Channel *channel)
{
    const char *header = post_header(channel, "Content-Type");
    g_autofree char *type = g_ascii_strdown(header ? header : "json", -1);
    if (strstr(type, "json"))
        return BODY_JSON;
    if (strstr(type, "urlencoded"))
        return BODY_FORM;
    return strstr(type, "xml") || strstr(type, "html") ? BODY_XML : BODY_PLAIN;
}

static char *escape(BodyKind kind, const char *value)
{
    switch (kind) {
    case BODY_JSON:
        return text_json_escape(value);
    case BODY_FORM:
        return g_uri_escape_string(value, NULL, FALSE);
    case BODY_XML:
        return g_markup_escape_text(value, -1);
    default:
        return g_strdup(value);
    }
}

const char *webhook_event_type(const Message *message)
{
    return message_worst(message)->event == EVENT_RESOLVED ? "odsrecon.resolved" : "odsrecon.alert";
}

static void add_count(GPtrArray *fields, const char *name, int64_t count)
{
    g_autofree char *text = count >= 0 ? g_strdup_printf("%" G_GINT64_FORMAT, count) : NULL;
    fields_add(fields, name, text);
}

static void add_name(GPtrArray *fields, const char *name, const char *value)
{
    g_autofree char *line = text_line(value, limits.max_bytes);
    fields_add(fields, name, line);
}

static GPtrArray *message_fields(const Channel *channel, const Message *message)
{
    const Alert *alert = message_worst(message);
    const TableResult *result = alert_result(alert);
    g_autoptr(Wording) wording = channel_groups_alerts(channel)
                                     ? wording_new(alert, channel->language, message->config_path)
                                     : compose_wording(message, channel->language);
    g_autoptr(ComposedText) composed = compose_text(message, channel->language, limits);
    g_autofree char *timestamp = instant_rfc3339(alert->created_at);
    GPtrArray *fields = fields_new();
    fields_add(fields, "title", composed->title);
    g_autofree char *text = g_strchomp(composed->headline ? g_strconcat(composed->headline, "\n", composed->body, NULL)
                                                          : g_strdup(composed->body));
    fields_add(fields, "text", text);
    fields_add(fields, "summary", wording->summary);
    fields_add(fields, "id", message->id);
    fields_add(fields, "incident", alert->incident);
    fields_add(fields, "type", webhook_event_type(message));
    fields_add(fields, "event", event_name(alert->event));
    fields_add(fields, "timestamp", timestamp);
    fields_add(fields, "severity", severity_name(alert->severity));
    add_name(fields, "table", alert->subject);
    add_name(fields, "partition", alert->partition);
    add_name(fields, "owner", alert->owner);
    fields_add(fields, "cause", result && result->causes->len > 0 ? ((Cause *)result->causes->pdata[0])->code : NULL);
    add_count(fields, "source_rows", result ? result->rows.side[SOURCE] : COUNT_UNKNOWN);
    add_count(fields, "target_rows", result ? result->rows.side[TARGET] : COUNT_UNKNOWN);
    fields_add(fields, "command", wording->command);
    add_name(fields, "source_table", result ? result->relation[SOURCE] : NULL);
    add_name(fields, "target_table", result ? result->relation[TARGET] : NULL);
    fields_add(fields, "runbook", result ? result->runbook : NULL);
    fields_add(fields, "job_url", result ? result->job_url : NULL);
    g_autofree char *page = console_link_alert(message->console_url, alert);
    fields_add(fields, "console_url", page);
    return fields;
}

static TagOutcome resolve_field(const TemplateTag *tag, GString *out, void *context, GError **error)
{
    const BodyValues *values = context;
    const char *name = tag->body;
    if (!name || !*name || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] != '\0')
        return TAG_LITERAL;
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < values->fields->len; i++) {
        const Field *field = values->fields->pdata[i];
        if (g_str_equal(field->name, name)) {
            g_autofree char *value = escape(values->kind, field->value ? field->value : "");
            g_string_append(out, value);
            return TAG_REPLACED;
        }
        g_string_append_printf(known, " {%s}", field->name);
    }
    error_set(error, ERROR_USAGE, "body_template has no placeholder {%s}; there are%s", name, known->str);
    return TAG_FAILED;
}

static char *fill(const Channel *channel, const Message *message, GError **error)
{
    static const TemplateSyntax syntax = {.opening = "{", .resolve = resolve_field};
    g_autoptr(GPtrArray) fields = message_fields(channel, message);
    BodyValues values = {.fields = fields, .kind = body_kind(channel)};
    return template_expand(channel->body_template, &syntax, &values, error);
}

char *body_template_fill(const Channel *channel, const Message *message)
{
    return fill(channel, message, NULL);
}

bool body_template_check(const Channel *channel, GError **error)
{
    g_autoptr(GPtrArray) alerts = alerts_new();
    g_ptr_array_add(alerts, alert_new(EVENT_TEST, "test", 0));
    g_autofree char *body = fill(channel, &(Message){.id = "test", .alerts = alerts}, error);
    if (!body || body_kind(channel) != BODY_JSON)
        return body != NULL;
    g_autoptr(json_t) parsed = json_loads(body, JSON_DECODE_ANY, NULL);
    return parsed || FAIL(error, ERROR_USAGE,
                          "body_template does not give JSON; put each placeholder inside double quotes, or name "
                          "another Content-Type in headers");
}
