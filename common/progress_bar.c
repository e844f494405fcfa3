#include "common/progress_bar.h"

#include "common/format.h"
#include "common/log.h"
#include "common/terminal.h"
#include "common/units.h"

#define REFRESH (250 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    Progress progress;
    _Atomic(const char *) name; /* while it runs */
    _Atomic bool ended;
} Slot;

struct ProgressBar {
    Slot *slots;
    size_t count;
    int64_t started;
    GThread *thread;
    GMutex mutex;
    GCond stop;
    bool stopping;
};

static void show(const ProgressBar *progress_bar)
{
    uint64_t rows = 0;
    uint64_t rows_left = 0;
    size_t ended = 0;
    size_t running = 0;
    const char *name = NULL;
    for (size_t i = 0; i < progress_bar->count; i++) {
        const Slot *slot = &progress_bar->slots[i];
        const char *active = slot->name;
        uint64_t read = slot->progress.rows_read;
        uint64_t expected = slot->progress.rows_expected;
        rows += read;
        rows_left += active && expected > read ? expected - read : 0;
        ended += slot->ended;
        running += active != NULL;
        name = name ? name : active;
    }
    double seconds = (double)(g_get_monotonic_time() - progress_bar->started) / G_USEC_PER_SEC;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "%zu of %zu checked, %s rows", ended, progress_bar->count,
                           show_count((int64_t)rows).text);
    g_string_append_printf(line, ", %s a second", show_count((int64_t)((double)rows / seconds)).text);

    /* Tables not yet begun are taken to be like those so far. */
    size_t begun = MAX(ended + running, 1);
    double to_read = (double)rows_left + (double)(rows + rows_left) / (double)begun *
                                             (double)(progress_bar->count - MIN(begun, progress_bar->count));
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
    ProgressBar *progress_bar = context;
    g_mutex_lock(&progress_bar->mutex);
    while (!progress_bar->stopping)
        if (!g_cond_wait_until(&progress_bar->stop, &progress_bar->mutex, g_get_monotonic_time() + REFRESH))
            show(progress_bar);
    g_mutex_unlock(&progress_bar->mutex);
    log_status(NULL);
    return NULL;
}

ProgressBar *progress_bar_new(size_t checks)
{
    ProgressBar *progress_bar = g_new0(ProgressBar, 1);
    progress_bar->slots = g_new0(Slot, checks);
    progress_bar->count = checks;
    progress_bar->started = g_get_monotonic_time();
    g_mutex_init(&progress_bar->mutex);
    g_cond_init(&progress_bar->stop);
    if (terminal_is_interactive(stderr))
        progress_bar->thread = g_thread_new("progress_bar", keep_showing, progress_bar);
    return progress_bar;
}

void progress_bar_free(ProgressBar *progress_bar)
{
    g_mutex_lock(&progress_bar->mutex);
    progress_bar->stopping = true;
    g_cond_signal(&progress_bar->stop);
    g_mutex_unlock(&progress_bar->mutex);
    if (progress_bar->thread)
        g_thread_join(progress_bar->thread);
    g_cond_clear(&progress_bar->stop);
    g_mutex_clear(&progress_bar->mutex);
    g_free(progress_bar->slots);
    g_free(progress_bar);
}

Progress *progress_bar_begin(ProgressBar *progress_bar, size_t index, const char *name)
{
    progress_bar->slots[index].name = name;
    return &progress_bar->slots[index].progress;
}

void progress_bar_end(ProgressBar *progress_bar, size_t index)
{
    progress_bar->slots[index].name = NULL;
    progress_bar->slots[index].ended = true;
}
