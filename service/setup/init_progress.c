#include "service/setup/init_progress.h"

#include "common/log.h"
#include "common/terminal.h"

enum { MANY_TABLES = 10, SECONDS_BETWEEN_LINES = 5 };

void init_progress_start(InitProgress *progress, guint total)
{
    *progress = (InitProgress){.total = total, .last_line = g_get_monotonic_time(), .has_spoken = total >= MANY_TABLES};
    g_mutex_init(&progress->mutex);
    if (progress->has_spoken)
        g_message("sampling %u tables", total);
}

void init_progress_step(InitProgress *progress, const char *table)
{
    g_mutex_lock(&progress->mutex);
    progress->done++;
    g_autofree char *line = g_strdup_printf("sampled %u of %u tables, last %s", progress->done, progress->total, table);
    const gint64 now = g_get_monotonic_time();
    if (terminal_is_interactive(stderr)) {
        log_status(line);
        progress->has_spoken = true;
    } else if (now - progress->last_line >= SECONDS_BETWEEN_LINES * G_TIME_SPAN_SECOND) {
        g_message("%s", line);
        progress->last_line = now;
        progress->has_spoken = true;
    }
    g_mutex_unlock(&progress->mutex);
}

void init_progress_stop(InitProgress *progress)
{
    log_status(NULL);
    g_mutex_clear(&progress->mutex);
}
