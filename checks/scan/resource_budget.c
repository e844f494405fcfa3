#include "checks/scan/resource_budget.h"

enum { MIN_BLOCK = 128, MAX_BLOCK = 16 << 10, MIN_WORKSPACE = 64, MAX_MATCH_THREADS = 4 };

ResourceLimits resource_limits_default(void)
{
    return (ResourceLimits){.jobs = 4, .memory = 128 << 20};
}

ResourceBudget *resource_budget_new(const ResourceLimits *limits)
{
    ResourceBudget *engine = g_new0(ResourceBudget, 1);
    engine->limits = *limits;
    engine->readers.free = limits->jobs;
    engine->matchers.free = engine_match_threads(engine);
    return engine;
}

void resource_budget_free(ResourceBudget *engine)
{
    g_free(engine);
}

void slots_take(Slots *slots)
{
    g_mutex_lock(&slots->lock);
    while (slots->free == 0)
        g_cond_wait(&slots->freed, &slots->lock);
    slots->free--;
    g_mutex_unlock(&slots->lock);
}

bool slots_take_within(Slots *slots, GTimeSpan patience)
{
    const int64_t deadline = g_get_monotonic_time() + patience;
    g_mutex_lock(&slots->lock);
    for (bool in_time = true; slots->free == 0 && in_time;)
        in_time = g_cond_wait_until(&slots->freed, &slots->lock, deadline);
    const bool taken = slots->free > 0;
    if (taken)
        slots->free--;
    g_mutex_unlock(&slots->lock);
    return taken;
}

void slots_give(Slots *slots)
{
    g_mutex_lock(&slots->lock);
    slots->free++;
    g_cond_signal(&slots->freed);
    g_mutex_unlock(&slots->lock);
}

/* The last quarter of the budget is for the blocks being filled, and for matching. */
bool engine_hold(ResourceBudget *engine, size_t bytes)
{
    if (atomic_fetch_add(&engine->held, bytes) + bytes <= engine->limits.memory / 4 * 3)
        return true;
    engine_unhold(engine, bytes);
    return false;
}

void engine_unhold(ResourceBudget *engine, size_t bytes)
{
    engine->held -= bytes;
}

uint32_t engine_match_threads(const ResourceBudget *engine)
{
    return MIN(MIN(engine->limits.jobs, g_get_num_processors()), MAX_MATCH_THREADS);
}

size_t engine_workspace(const ResourceBudget *engine)
{
    return CLAMP(engine->limits.memory / 32, MIN_WORKSPACE, INT32_MAX);
}

size_t engine_block_size(const ResourceBudget *engine)
{
    return CLAMP(engine->limits.memory / 8192, MIN_BLOCK, MAX_BLOCK);
}
