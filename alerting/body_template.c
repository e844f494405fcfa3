#include "alerting/body_template.h"

#include "alerting/compose.h"
#include "alerting/post.h"
#include "alerting/wording.h"
#include "common/text.h"

#include <string.h>

static const TextLimits limits = {.max_bytes = 4000, .max_in_full = 3};

typedef enum { BODY_JSON, BODY_FORM, BODY_XML, BODY_PLAIN } BodyKind;

typedef struct {
    GPtrArray *fields; /* Field */
    BodyKind kind;
    char *unknown; /* the first placeholder that is not among the fields */
} Filling;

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

/* The first of the worst: in a digest, it is the one that the fields of a single alert describe. */
static const Alert *worst_alert(const Message *message)
{
    const Alert *worst = message_first(message);
    for (guint i = 1; i < message->alerts->len; i++) {
        const Alert *alert = message->alerts->pdata[i];
        if (alert_is_firing(alert) && (!alert_is_firing(worst) || alert->severity > worst->severity))
            worst = alert;
    }
    return worst;
}

const char *template_type(const Message *message)
{
    return worst_alert(message)->event == EVENT_RESOLVED ? "odsrecon.resolved" : "odsrecon.alert";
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
    const Alert *alert = worst_alert(message);
    const TableResult *result = alert_result(alert);
    g_autoptr(Wording) wording = wording_new(alert, channel->language, message->config_path);
    g_autoptr(Letter) letter = letter_compose(message, channel->language, limits);
    g_autofree char *timestamp = text_instant(alert->created_at);
    GPtrArray *fields = fields_new();
    fields_add(fields, "title", letter->title);
    fields_add(fields, "text", letter->body);
    fields_add(fields, "summary", wording->summary);
    fields_add(fields, "id", message->id);
    fields_add(fields, "incident", alert->incident);
    fields_add(fields, "type", template_type(message));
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
    return fields;
}

static gboolean fill_one(const GMatchInfo *match, GString *out, gpointer context)
{
    Filling *filling = context;
    g_autofree char *name = g_match_info_fetch(match, 1);
    for (guint i = 0; i < filling->fields->len; i++) {
        const Field *field = filling->fields->pdata[i];
        if (g_str_equal(field->name, name)) {
            g_autofree char *value = escape(filling->kind, field->value ? field->value : "");
            g_string_append(out, value);
            return FALSE;
        }
    }
    filling->unknown = g_steal_pointer(&name);
    return TRUE;
}

static char *fill(const Channel *channel, const Message *message, GError **error)
{
    g_autoptr(GRegex) placeholder = g_regex_new("\\{(\\w+)\\}", G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) fields = message_fields(channel, message);
    Filling filling = {.fields = fields, .kind = body_kind(channel)};
    g_autofree char *body =
        g_regex_replace_eval(placeholder, channel->body_template, -1, 0, 0, fill_one, &filling, NULL);
    if (!filling.unknown)
        return g_steal_pointer(&body);

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < fields->len; i++)
        g_string_append_printf(names, " {%s}", ((const Field *)fields->pdata[i])->name);
    error_set(error, ERROR_USAGE, "body_template has no placeholder {%s}; there are%s", filling.unknown, names->str);
    g_free(filling.unknown);
    return NULL;
}

char *template_fill(const Channel *channel, const Message *message)
{
    return fill(channel, message, NULL);
}

bool template_check(const Channel *channel, GError **error)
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
