/* Runs a call that may never return on a thread of its own, so that the caller can stop waiting for it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct BackgroundTask BackgroundTask;

/* Takes `data`, which must hold all that `run` uses: the caller's memory may be gone before it ends. */
BackgroundTask *background_start(const char *name, void (*run)(void *data), void *data, GDestroyNotify free_data);

/* Whether it has ended by `deadline`, a monotonic time. If so, the caller may read `data`. */
bool background_wait(BackgroundTask *task, int64_t deadline);

/* Frees the task and its data. One that still runs is abandoned, and frees them itself if it ever ends. */
void background_release(BackgroundTask *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BackgroundTask, background_release)

/* Whether an abandoned task still runs. */
bool background_any_abandoned(void);
