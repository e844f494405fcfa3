#include "common/progress_bar.h"

#include "common/format.h"
#include "common/log.h"
#include "common/terminal.h"
#include "common/units.h"

#define REFRESH_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    Progress progress;
    _Atomic(const char *) name; /* while it runs */
    _Atomic bool ended;
} CheckProgress;

struct ProgressBar {
    CheckProgress *checks;
    size_t count;
    int64_t started;
    GThread *thread;
    GMutex mutex;
    GCond stop;
    bool stopping;
};

static void draw(const ProgressBar *bar)
{
    uint64_t rows = 0;
    uint64_t rows_left = 0;
    size_t ended = 0;
    size_t running = 0;
    const char *name = NULL;
    for (size_t i = 0; i < bar->count; i++) {
        const CheckProgress *check = &bar->checks[i];
        const char *active = check->name;
        uint64_t read = check->progress.rows_read;
        uint64_t expected = check->progress.rows_expected;
        rows += read;
        rows_left += active && expected > read ? expected - read : 0;
        ended += check->ended;
        running += active != NULL;
        name = name ? name : active;
    }
    double seconds = (double)(g_get_monotonic_time() - bar->started) / G_USEC_PER_SEC;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "%zu of %zu checked, %s rows", ended, bar->count, show_count((int64_t)rows).text);
    g_string_append_printf(line, ", %s a second", show_count((int64_t)((double)rows / seconds)).text);

    /* Assumes that a table not yet begun has the average size of those that have. */
    size_t begun = MAX(ended + running, 1);
    double to_read =
        (double)rows_left + (double)(rows + rows_left) / (double)begun * (double)(bar->count - MIN(begun, bar->count));
    if (rows > 0 && to_read > 0) {
        g_autofree char *left = duration_text((GTimeSpan)(MIN(to_read / (double)rows * seconds, 1e9) * G_USEC_PER_SEC));
        g_string_append_printf(line, ", about %s left", left);
    }
    if (name)
        g_string_append_printf(line, ": %s", name);
    log_status(line->str);
}

static void *refresh_loop(void *context)
{
    ProgressBar *bar = context;
    g_mutex_lock(&bar->mutex);
    while (!bar->stopping)
        if (!g_cond_wait_until(&bar->stop, &bar->mutex, g_get_monotonic_time() + REFRESH_INTERVAL))
            draw(bar);
    g_mutex_unlock(&bar->mutex);
    log_status(NULL);
    return NULL;
}

ProgressBar *progress_bar_new(size_t check_count)
{
    ProgressBar *bar = g_new0(ProgressBar, 1);
    bar->checks = g_new0(CheckProgress, check_count);
    bar->count = check_count;
    bar->started = g_get_monotonic_time();
    g_mutex_init(&bar->mutex);
    g_cond_init(&bar->stop);
    if (terminal_is_interactive(stderr))
        bar->thread = g_thread_new("progress_bar", refresh_loop, bar);
    return bar;
}

void progress_bar_free(ProgressBar *bar)
{
    g_mutex_lock(&bar->mutex);
    bar->stopping = true;
    g_cond_signal(&bar->stop);
    g_mutex_unlock(&bar->mutex);
    if (bar->thread)
        g_thread_join(bar->thread);
    g_cond_clear(&bar->stop);
    g_mutex_clear(&bar->mutex);
    g_free(bar->checks);
    g_free(bar);
}

Progress *progress_bar_begin(ProgressBar *bar, size_t index, const char *name)
{
    bar->checks[index].name = name;
    return &bar->checks[index].progress;
}

void progress_bar_end(ProgressBar *bar, size_t index)
{
    bar->checks[index].name = NULL;
    bar->checks[index].ended = true;
}
