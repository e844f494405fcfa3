/* A parallel loop. */
#pragma once

#include <stddef.h>

typedef void (*ParallelTask)(void *context, size_t index);

/*
 * Runs task(context, 0 … count - 1) on at most `threads` threads, including the caller's, and waits for them all. Tasks
 * start in order.
 */
void parallel_for(size_t count, size_t threads, ParallelTask task, void *context);
