#include "service/reports/trend/weekly_digest.h"

#include "checks/model/result_json.h"
#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/history/periodic_tasks.h"
#include "service/reports/expected_tables.h"
#include "service/reports/formatting.h"
#include "service/reports/trend/load.h"
#include "service/reports/trend/review.h"

enum { WEEK = 7, ITEMS = 3, ADVICE_ITEMS = 5, OWNER_ITEMS = 10 };

typedef struct {
    const Config *config;
    const char *task_name;
    const char *title;
    const char *text;
} DigestMessage;

/* The latest time, not after now, at which a digest was due. */
static int64_t last_due(const Config *config)
{
    int64_t now = clock_now() / G_USEC_PER_SEC;
    Partition day = partition_containing(GRAIN_DAY, now, config->timezone);
    for (;; day = partition_add(day, -1)) {
        int64_t due = zone_to_utc(config->timezone, day.wall + config->weekly_digest.at);
        if (partition_weekday(day) == config->weekly_digest.weekday && due <= now)
            return due * G_USEC_PER_SEC;
    }
}

static void add_items(GString *text, const char *title, const json_t *items, const char *field, size_t limit)
{
    size_t count = json_array_size(items);
    if (count)
        append_item(text, "\n", "%s:", title);
    for (size_t i = 0; i < MIN(count, limit); i++) {
        const json_t *item = json_array_get(items, i);
        append_item(text, "\n", "• %s", json_text_member(item, "table"));
        if (json_text_member(item, "owner"))
            append_item(text, " ", "(%s)", json_text_member(item, "owner"));
        append_item(text, ": ", "%s", json_text_member(item, field));
    }
    if (count > limit)
        append_item(text, "\n", "• and %zu more", count - limit);
}

static void add_owners(GString *text, const json_t *owners)
{
    const size_t count = json_array_size(owners);
    if (count)
        append_item(text, "\n", "%s:", "By owner");
    for (size_t i = 0; i < MIN(count, OWNER_ITEMS); i++) {
        const json_t *owner = json_array_get(owners, i);
        const char *name = json_text_member(owner, "owner");
        append_item(text, "\n", "• %s: %s", name ? name : "(no owner)", json_text_member(owner, "text"));
    }
    if (count > OWNER_ITEMS)
        append_item(text, "\n", "• and %zu more", count - OWNER_ITEMS);
}

/* A channel with a small size limit cuts the end off, so the advice comes early. */
static GString *write_text(const json_t *review)
{
    const json_t *totals = json_object_get(review, "totals");
    const char *incidents = json_text_member(json_object_get(totals, "incidents"), "text");
    GString *text = g_string_new(json_text_member(totals, "text"));
    if (*incidents)
        append_item(text, "\n", "Incidents: %s", incidents);
    add_items(text, "Advice", json_object_get(review, "advice"), "advice", ADVICE_ITEMS);
    add_owners(text, json_object_get(review, "owners"));
    for (const ReviewTopic *topic = review_topics; topic->key; topic++)
        if (topic->analyse)
            add_items(text, topic->title, json_object_get(review, topic->key), "text", ITEMS);
    append_item(text, "\n", "In full: odsrecon trend --until %s", json_text_member(review, "until"));
    return text;
}

static bool queue(Store *store, void *context, GError **error)
{
    const DigestMessage *message = context;
    const Config *config = message->config;
    if (!alerts_queue_text(config, store, config->weekly_digest.channels, message->title, message->text, error))
        return false;
    return periodic_task_mark_done(store, message->task_name, error);
}

static bool review_week(const Config *config, Store *store, const char *task_name, int64_t due, GError **error)
{
    Partition last = partition_add(partition_containing(GRAIN_DAY, due / G_USEC_PER_SEC, config->timezone), -1);
    expected_tables_warn_of_broken(config);
    g_autoptr(Trend) trend = trend_load(config, store, WEEK, &last, (TrendFilter){.without_row_values = true}, error);
    if (!trend)
        return false;
    g_autoptr(json_t) review = review_new(trend);
    g_autofree char *title =
        g_strdup_printf("weekly review, %s to %s", json_text_member(review, "from"), json_text_member(review, "until"));
    g_autoptr(GString) text = write_text(review);
    DigestMessage message = {.config = config, .task_name = task_name, .title = title, .text = text->str};
    return store_transact(store, queue, &message, error);
}

/* The first digest ever waits for its weekday. After that, the latest missed one is sent late. */
bool weekly_digest_queue(const Config *config, Store *store, bool *queued, GError **error)
{
    char **channels = config->weekly_digest.channels;
    *queued = false;
    if (!channels || !*channels)
        return true;
    g_autofree char *names = g_strjoinv(",", channels);
    g_autofree char *task_name = g_strconcat("weekly_digest ", names, NULL);
    int64_t due = last_due(config);
    PeriodicTask claim;
    if (!periodic_task_claim(store, task_name, due, &claim, error))
        return false;
    if (!claim.taken)
        return true;
    *queued = claim.done_at || clock_now() - due < G_TIME_SPAN_DAY;
    bool done =
        *queued ? review_week(config, store, task_name, due, error) : periodic_task_mark_done(store, task_name, error);
    store_release(store, task_name);
    return done;
}
