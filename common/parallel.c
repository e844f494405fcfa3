#include "common/parallel.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct {
    ParallelTask task;
    void *context;
    size_t count;
    atomic_size_t next;
} Work;

static gpointer work_through(gpointer data)
{
    Work *work = data;
    for (size_t index = work->next++; index < work->count; index = work->next++)
        work->task(work->context, index);
    return NULL;
}

void parallel_for(size_t count, size_t threads, ParallelTask task, void *context)
{
    Work work = {.task = task, .context = context, .count = count};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    for (size_t i = 1; i < MIN(threads, count); i++)
        g_ptr_array_add(helpers, g_thread_new("worker", work_through, &work));
    work_through(&work);
    for (guint i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
}
