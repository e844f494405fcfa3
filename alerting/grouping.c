#include "alerting/grouping.h"

/* A body that has only the fields of one table would say nothing of the others. */
static bool merges_late_syncs(const Channel *channel)
{
    return channel->type->merges_late &&
           (!channel->body_template ||
            g_regex_match_simple("\\{(title|text|summary)\\}", channel->body_template, 0, 0));
}

bool group_may_follow(const Channel *channel, const Alert *first)
{
    if (channel_groups_alerts(channel))
        return true;
    return merges_late_syncs(channel) && first->problem == PROBLEM_SYNC_LATE && first->matter &&
           (alert_is_firing(first) || channel->type->keeps_pages);
}

static guint late_syncs_together(const GPtrArray *waiting)
{
    const Alert *first = waiting->pdata[0];
    guint length = 1;
    for (; length < waiting->len; length++) {
        const Alert *alert = waiting->pdata[length];
        if (alert->problem != first->problem || alert->event != first->event ||
            g_strcmp0(alert->matter, first->matter) != 0)
            break;
    }
    return length >= MANY_LATE_SYNCS ? length : 1;
}

guint group_size(const Channel *channel, const GPtrArray *waiting)
{
    if (!channel_groups_alerts(channel))
        return group_may_follow(channel, waiting->pdata[0]) ? late_syncs_together(waiting) : 1;

    /* A group is sorted by severity, so it cannot say that something broke and was then fixed, or the reverse. */
    g_autoptr(GHashTable) firing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint length = 0;
    for (; length < waiting->len; length++) {
        const Alert *alert = waiting->pdata[length];
        if (alert->event == EVENT_TEXT)
            break;
        char *key = g_strjoin("\n", alert->subject, alert->partition, NULL);
        const Alert *earlier = g_hash_table_lookup(firing, key);
        g_hash_table_insert(firing, key, waiting->pdata[length]);
        if (earlier && alert_is_firing(earlier) != alert_is_firing(alert))
            break;
    }
    return MAX(length, 1);
}

bool group_is_due(const Channel *channel, const GPtrArray *waiting, RecentCriticals recent, int64_t now)
{
    const GTimeSpan wait = channel_group_wait(channel);
    for (guint i = 0; i < waiting->len; i++) {
        const Alert *alert = waiting->pdata[i];
        const bool follows = recent.news || (recent.reminder && alert->event == EVENT_REMINDER);

        /* The distance is taken both ways, so that a clock that was set back holds nothing up. */
        if (ABS(now - alert->created_at) >= wait || alert->event == EVENT_TEXT || (alert_is_urgent(alert) && !follows))
            return true;
    }
    return false;
}
