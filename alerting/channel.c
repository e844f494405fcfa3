#include "alerting/channel.h"

#include "common/names.h"

#define DEFAULT_GROUP_WAIT (5 * G_TIME_SPAN_MINUTE)

const ChannelType *const channel_types[] = {
    &channel_webhook, &channel_email, &channel_dingtalk,  &channel_wecom,        &channel_feishu,
    &channel_slack,   &channel_teams, &channel_pagerduty, &channel_alertmanager, NULL,
};

const Channel *channels_find(const GPtrArray *channels, const char *name)
{
    for (guint i = 0; channels && i < channels->len; i++) {
        const Channel *channel = channels->pdata[i];
        if (g_str_equal(channel->name, name))
            return channel;
    }
    return NULL;
}

static bool allows(char *const *globs, const char *name)
{
    return !globs || name_matches_any(globs, name ? name : "");
}

bool channel_covers(const Channel *channel, const TableResult *result)
{
    return allows(channel->tables, result->table) && allows(channel->owners, result->owner) &&
           allows(channel->levels, level_name(result->configured_level));
}

static void append_globs(GString *text, char *const *globs)
{
    for (; globs && *globs; globs++)
        g_string_append_printf(text, "%s\t", *globs);
    g_string_append_c(text, '\n');
}

char *channels_routing_checksum(const GPtrArray *channels)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; channels && i < channels->len; i++) {
        const Channel *channel = channels->pdata[i];
        g_string_append_printf(text, "%s\n%s %s %" G_GINT64_FORMAT "\n", channel->name, channel->type->name,
                               severity_name(channel->severity), channel->repeat);
        append_globs(text, channel->tables);
        append_globs(text, channel->owners);
        append_globs(text, channel->levels);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

bool channel_takes_notices(const Channel *channel)
{
    return (channel->type->takes_text || channel->type == &channel_webhook) && channel->severity <= SEVERITY_WARNING;
}

bool channel_groups_alerts(const Channel *channel)
{
    return channel->type->takes_text || channel->group_wait > 0;
}

GTimeSpan channel_group_wait(const Channel *channel)
{
    if (channel->group_wait >= 0)
        return channel->group_wait;
    return channel->type->takes_text ? DEFAULT_GROUP_WAIT : 0;
}

const Alert *message_worst(const Message *message)
{
    const Alert *worst = message_first(message);
    for (guint i = 1; i < message->alerts->len; i++) {
        const Alert *alert = message->alerts->pdata[i];
        if (alert_is_firing(alert) && (!alert_is_firing(worst) || alert->severity > worst->severity))
            worst = alert;
    }
    return worst;
}

char *const *message_mentions(const Channel *channel, const Message *message)
{
    static char *const nobody[] = {NULL};
    for (guint i = 0; channel->mention && i < message->alerts->len; i++)
        if (alert_is_urgent(message->alerts->pdata[i]))
            return channel->mention;
    return nobody;
}

bool mention_is_mobile(const char *person)
{
    return g_regex_match_simple("^(1\\d{10}|\\+[\\d-]+)$", person, 0, 0);
}
