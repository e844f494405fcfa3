/* Tells on standard error how far `init` is: in a status line on a terminal, and else in a line now and then. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GMutex mutex;
    guint total;
    guint done;
    gint64 last_line; /* monotonic */
    bool has_spoken;  /* a small job that is over at once says nothing */
} InitProgress;

void init_progress_start(InitProgress *progress, guint total);

/* Thread-safe. */
void init_progress_step(InitProgress *progress, const char *table);

void init_progress_stop(InitProgress *progress);
