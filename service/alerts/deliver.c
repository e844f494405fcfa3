#include "service/alerts/deliver.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "common/parallel.h"
#include "service/alerts/channel_sender.h"
#include "service/alerts/outages.h"
#include "service/config/channel_settings.h"
#include "service/history/outbox.h"
#include "service/history/outbox_failures.h"

/* The first round may find a channel failing, the second tells the others, and one of those may fail in its turn. */
enum { MAX_ROUNDS = 3, MAX_SENDER_THREADS = 16 };

static void run_sender(void *context, size_t index)
{
    channel_sender_deliver(&g_array_index((GArray *)context, ChannelSender, index));
}

/* Channels are served side by side, so that one that hangs holds up no other. Each that fails is added to `failed`. */
static bool deliver_round(ChannelSender defaults, GPtrArray *failed, bool *again, GError **error)
{
    g_autoptr(GPtrArray) backlogs = outbox_backlogs(defaults.store, error);
    if (!backlogs)
        return false;
    g_autoptr(GArray) senders = g_array_new(FALSE, FALSE, sizeof(ChannelSender));
    for (guint i = 0; i < backlogs->len; i++) {
        defaults.channel = channels_find(defaults.config->channels, ((const Backlog *)backlogs->pdata[i])->channel);
        if (defaults.channel && !g_ptr_array_find(failed, defaults.channel, NULL) &&
            !(defaults.mode == DELIVER_PAGES && channel_groups_alerts(defaults.channel)))
            g_array_append_val(senders, defaults);
    }
    parallel_for(senders->len, MAX_SENDER_THREADS, run_sender, senders);

    bool recorded = true;
    *again = false;
    for (guint i = 0; i < senders->len; i++) {
        const ChannelSender *sender = &g_array_index(senders, ChannelSender, i);
        *again = *again || sender->told_others;
        if (sender->failed)
            g_ptr_array_add(failed, (void *)sender->channel);
        if (sender->error)
            g_propagate_error(recorded ? error : NULL, sender->error);
        recorded = recorded && !sender->error;
    }
    return recorded;
}

static bool warn_of_backlogs(const Config *config, Store *store, const GPtrArray *failed, GError **error)
{
    g_autoptr(GPtrArray) backlogs = outbox_backlogs(store, error);
    for (guint i = 0; backlogs && i < backlogs->len; i++) {
        const Backlog *backlog = backlogs->pdata[i];
        const Channel *channel = channels_find(config->channels, backlog->channel);
        if (channel && !g_ptr_array_find((GPtrArray *)failed, channel, NULL))
            g_warning("channel %s still has alerts queued, for the next run or tick; see odsrecon alert list",
                      channel->name);
    }
    return backlogs != NULL;
}

bool alerts_deliver(const Config *config, Store *store, DeliveryMode mode, GError **error)
{
    if (interrupt_requested())
        return true;
    const Announcer announcer = announcer_new(config, store);
    if (!outages_expire(&announcer, error))
        return false;
    if (!config->channels)
        return true;
    if (!announce_overdue(&announcer, error))
        return false;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    bool again = true;
    for (int round = 0; round < MAX_ROUNDS && again; round++)
        if (!deliver_round((ChannelSender){.config = config, .store = store, .mode = mode}, failed, &again, error))
            return false;
    if (mode != DELIVER_ALL)
        return true;
    return warn_of_backlogs(config, store, failed, error);
}

bool alerts_queue_text(const Config *config, Store *store, char *const *channels, const char *title, const char *text,
                       GError **error)
{
    g_autoptr(Alert) alert = alert_new(EVENT_TEXT, title, clock_now());
    alert->text = g_utf8_make_valid(text, -1);
    for (char *const *name = channels; *name; name++) {
        if (!channel_check_takes_text(config, *name, error))
            return false;
        if (!outbox_add(store, *name, alert, error))
            return false;
    }
    return true;
}

bool alerts_count(const Config *config, Store *store, AlertCounts *counts, GError **error)
{
    *counts = (AlertCounts){0};
    g_autoptr(GPtrArray) backlogs = outbox_backlogs(store, error);
    g_autoptr(GHashTable) failures = backlogs ? channel_failures(store, error) : NULL;
    if (!failures)
        return false;
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        const Channel *channel = config->channels->pdata[i];
        const Backlog *backlog = backlogs_find(backlogs, channel->name);
        counts->failing_channels += g_hash_table_contains(failures, channel->name);
        if (!backlog)
            continue;
        const int64_t oldest = backlog->oldest_at / G_USEC_PER_SEC;
        counts->oldest_queued_at = counts->queued > 0 ? MIN(counts->oldest_queued_at, oldest) : oldest;
        counts->queued += backlog->alerts;
    }
    if (!incidents_count_open(store, SEVERITY_WARNING, &counts->open_warning, error))
        return false;
    return incidents_count_open(store, SEVERITY_CRITICAL, &counts->open_critical, error);
}
