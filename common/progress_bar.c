#include "common/progress_bar.h"

#include "checks/values/show.h"
#include "common/log.h"
#include "common/terminal.h"
#include "common/units.h"

#define REFRESH (250 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    Progress progress;
    _Atomic(const char *) name; /* while it runs */
    _Atomic bool ended;
} Slot;

struct Meter {
    Slot *slots;
    size_t count;
    int64_t started;
    GThread *thread;
    GMutex mutex;
    GCond stop;
    bool stopping;
};

static void show(const Meter *meter)
{
    uint64_t rows = 0;
    uint64_t rows_left = 0;
    size_t ended = 0;
    size_t running = 0;
    const char *name = NULL;
    for (size_t i = 0; i < meter->count; i++) {
        const Slot *slot = &meter->slots[i];
        const char *active = slot->name;
        uint64_t read = slot->progress.rows_read;
        uint64_t expected = slot->progress.rows_expected;
        rows += read;
        rows_left += active && expected > read ? expected - read : 0;
        ended += slot->ended;
        running += active != NULL;
        name = name ? name : active;
    }
    double seconds = (double)(g_get_monotonic_time() - meter->started) / G_USEC_PER_SEC;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "%zu of %zu checked, %s rows", ended, meter->count, show_count((int64_t)rows).text);
    g_string_append_printf(line, ", %s a second", show_count((int64_t)((double)rows / seconds)).text);

    /* Tables not yet begun are taken to be like those so far. */
    size_t begun = MAX(ended + running, 1);
    double to_read = (double)rows_left +
                     (double)(rows + rows_left) / (double)begun * (double)(meter->count - MIN(begun, meter->count));
    if (rows > 0 && to_read > 0) {
        g_autofree char *left = duration_text((GTimeSpan)(MIN(to_read / (double)rows * seconds, 1e9) * G_USEC_PER_SEC));
        g_string_append_printf(line, ", about %s left", left);
    }
    if (name)
        g_string_append_printf(line, ": %s", name);
    log_status(line->str);
}

static void *keep_showing(void *context)
{
    Meter *meter = context;
    g_mutex_lock(&meter->mutex);
    while (!meter->stopping)
        if (!g_cond_wait_until(&meter->stop, &meter->mutex, g_get_monotonic_time() + REFRESH))
            show(meter);
    g_mutex_unlock(&meter->mutex);
    log_status(NULL);
    return NULL;
}

Meter *meter_new(size_t checks)
{
    Meter *meter = g_new0(Meter, 1);
    meter->slots = g_new0(Slot, checks);
    meter->count = checks;
    meter->started = g_get_monotonic_time();
    g_mutex_init(&meter->mutex);
    g_cond_init(&meter->stop);
    if (terminal_is_interactive(stderr))
        meter->thread = g_thread_new("meter", keep_showing, meter);
    return meter;
}

void meter_free(Meter *meter)
{
    g_mutex_lock(&meter->mutex);
    meter->stopping = true;
    g_cond_signal(&meter->stop);
    g_mutex_unlock(&meter->mutex);
    if (meter->thread)
        g_thread_join(meter->thread);
    g_cond_clear(&meter->stop);
    g_mutex_clear(&meter->mutex);
    g_free(meter->slots);
    g_free(meter);
}

Progress *meter_begin(Meter *meter, size_t index, const char *name)
{
    meter->slots[index].name = name;
    return &meter->slots[index].progress;
}

void meter_end(Meter *meter, size_t index)
{
    meter->slots[index].name = NULL;
    meter->slots[index].ended = true;
}
