#include "alerting/grouping.h"

guint group_size(const Channel *channel, const GPtrArray *waiting)
{
    if (!channel_groups_alerts(channel))
        return 1;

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
