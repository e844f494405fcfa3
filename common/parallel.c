#include "common/parallel.h"

#include "common/work_owner.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct {
    ParallelTask task;
    void *context;
    const void *owner;
    size_t count;
    atomic_size_t next;
} ParallelLoop;

static gpointer run_tasks(gpointer data)
{
    ParallelLoop *loop = data;
    work_owner_set(loop->owner);
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->task(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, size_t threads, ParallelTask task, void *context)
{
    ParallelLoop loop = {.task = task, .context = context, .owner = work_owner(), .count = count};
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    for (size_t i = 1; i < MIN(threads, count); i++)
        g_ptr_array_add(workers, g_thread_new("worker", run_tasks, &loop));
    run_tasks(&loop);
    for (guint i = 0; i < workers->len; i++)
        g_thread_join(workers->pdata[i]);
}
