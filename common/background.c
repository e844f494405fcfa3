#include "common/background.h"

#include <stdatomic.h>

struct BackgroundTask {
    void (*run)(void *data);
    void *data;
    GDestroyNotify free_data;
    GThread *thread;
    GMutex lock;
    GCond changed;
    enum { TASK_RUNNING, TASK_ENDED, TASK_ABANDONED } state;
};

static atomic_uint abandoned_tasks;

static void free_task(BackgroundTask *task)
{
    if (task->free_data != NULL)
        task->free_data(task->data);
    g_cond_clear(&task->changed);
    g_mutex_clear(&task->lock);
    g_free(task);
}

static gpointer run_task(gpointer context)
{
    BackgroundTask *task = context;
    task->run(task->data);
    g_mutex_lock(&task->lock);
    const bool abandoned = task->state == TASK_ABANDONED;
    task->state = TASK_ENDED;
    g_cond_signal(&task->changed);
    g_mutex_unlock(&task->lock);
    if (abandoned) {
        free_task(task);
        abandoned_tasks--;
    }
    return NULL;
}

BackgroundTask *background_start(const char *name, void (*run)(void *data), void *data, GDestroyNotify free_data)
{
    BackgroundTask *task = g_new(BackgroundTask, 1);
    *task = (BackgroundTask){.run = run, .data = data, .free_data = free_data, .state = TASK_RUNNING};
    task->thread = g_thread_new(name, run_task, task);
    return task;
}

bool background_wait(BackgroundTask *task, int64_t deadline)
{
    g_mutex_lock(&task->lock);
    for (bool in_time = true; task->state == TASK_RUNNING && in_time;)
        in_time = g_cond_wait_until(&task->changed, &task->lock, deadline);
    const bool ended = task->state == TASK_ENDED;
    g_mutex_unlock(&task->lock);
    return ended;
}

void background_release(BackgroundTask *task)
{
    GThread *thread = task->thread;
    g_mutex_lock(&task->lock);
    const bool ended = task->state == TASK_ENDED;
    if (!ended) {
        task->state = TASK_ABANDONED;
        abandoned_tasks++;
    }
    g_mutex_unlock(&task->lock);
    if (!ended) {
        g_thread_unref(thread);
        return;
    }
    g_thread_join(thread);
    free_task(task);
}

bool background_any_abandoned(void)
{
    return abandoned_tasks > 0;
}
