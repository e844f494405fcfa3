#include "service/alerts/waiver_notices.h"

#include "alerting/waiver_wording.h"
#include "common/clock.h"
#include "service/config/config_path.h"
#include "service/history/outbox.h"
#include "service/history/waivers.h"

typedef struct {
    const TableSpec *table;
    const char *config_path; /* NULL if a command needs no -c */
    GPtrArray *channels;
    GPtrArray *due; /* Waiver */
    int64_t now;
} Notice;

static bool write_notice(Store *store, void *context, GError **error)
{
    const Notice *notice = context;
    g_autoptr(GPtrArray) claimed = g_ptr_array_new();
    for (guint i = 0; i < notice->due->len; i++) {
        Waiver *waiver = notice->due->pdata[i];
        bool is_ours = false;
        if (!waivers_claim_announcement(store, waiver->id, notice->now, &is_ours, error))
            return false;
        if (is_ours)
            g_ptr_array_add(claimed, waiver);
    }
    for (guint i = 0; i < notice->channels->len && claimed->len > 0; i++) {
        const Channel *channel = notice->channels->pdata[i];
        g_autoptr(Alert) alert =
            waiver_ending_alert(notice->table, claimed, channel->language, notice->config_path, notice->now);
        if (!outbox_add(store, channel->name, alert, error))
            return false;
    }
    return true;
}

bool waiver_notices_queue(const Config *config, Store *store, const TableSpec *table, const GPtrArray *waivers,
                          GError **error)
{
    g_autoptr(GPtrArray) channels = g_ptr_array_new();
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    g_autofree char *path = config_path_for_commands(config);
    Notice notice = {.table = table, .config_path = path, .channels = channels, .due = due, .now = clock_now()};
    for (guint i = 0; i < waivers->len; i++) {
        Waiver *waiver = waivers->pdata[i];
        if (waiver->ends_at - notice.now <= MIN(WAIVER_NOTICE, (waiver->ends_at - waiver->created_at) / 2))
            g_ptr_array_add(due, waiver);
    }
    g_autoptr(TableResult) routed = result_new(table, NULL);
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        Channel *channel = config->channels->pdata[i];
        if (channel_takes_notices(channel) && channel_covers(channel, routed))
            g_ptr_array_add(channels, channel);
    }
    return due->len == 0 || channels->len == 0 || store_transact(store, write_notice, &notice, error);
}
