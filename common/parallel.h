/* The one way that the program starts threads for a job. */
#pragma once

#include <stddef.h>

typedef void (*ParallelTask)(void *context, size_t index);

/* Runs task(context, 0 … count - 1), begun in order, on at most `threads` threads, the caller's among them. */
void parallel_for(size_t count, size_t threads, ParallelTask task, void *context);
