/* A status line with tables, rows, rate and time left. It is shown only if standard error is a terminal. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>

/* Counts rows of both sides. Another thread may read it while the check runs. */
typedef struct {
    _Atomic uint64_t rows_read;
    _Atomic uint64_t rows_expected; /* an estimate; 0 while there is none */
} Progress;

typedef struct ProgressBar ProgressBar;

ProgressBar *progress_bar_new(size_t check_count);
void progress_bar_free(ProgressBar *bar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgressBar, progress_bar_free)

/* Marks check number `index` as running, and returns the counters for it to update. `name` must outlive the bar. */
Progress *progress_bar_begin(ProgressBar *bar, size_t index, const char *name);
void progress_bar_end(ProgressBar *bar, size_t index);
