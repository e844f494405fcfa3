#include "checks/scan/resource_budget.h"

enum { MIN_BLOCK = 128, MAX_BLOCK = 16 << 10, MIN_WORKSPACE = 64, MAX_MATCH_THREADS = 4 };

ResourceLimits resource_limits_default(void)
{
    return (ResourceLimits){.jobs = 4, .memory = 128 << 20};
}

ResourceBudget *resource_budget_new(const ResourceLimits *limits)
{
    ResourceBudget *budget = g_new0(ResourceBudget, 1);
    budget->limits = *limits;
    budget->readers = reader_slots_new(limits->jobs);
    budget->matchers.free = resource_budget_match_threads(budget);
    return budget;
}

void resource_budget_free(ResourceBudget *budget)
{
    if (budget == NULL)
        return;
    reader_slots_free(budget->readers);
    g_free(budget);
}

void slots_take(Slots *slots)
{
    g_mutex_lock(&slots->lock);
    while (slots->free == 0)
        g_cond_wait(&slots->freed, &slots->lock);
    slots->free--;
    g_mutex_unlock(&slots->lock);
}

void slots_give(Slots *slots)
{
    g_mutex_lock(&slots->lock);
    slots->free++;
    g_cond_signal(&slots->freed);
    g_mutex_unlock(&slots->lock);
}

/* The last quarter of the budget is for the blocks being filled, for matching, and for spools (common/spool.h). */
bool resource_budget_reserve(ResourceBudget *budget, size_t bytes)
{
    if (atomic_fetch_add(&budget->reserved, bytes) + bytes <= budget->limits.memory / 4 * 3)
        return true;
    resource_budget_release(budget, bytes);
    return false;
}

void resource_budget_release(ResourceBudget *budget, size_t bytes)
{
    budget->reserved -= bytes;
}

uint32_t resource_budget_match_threads(const ResourceBudget *budget)
{
    return MIN(MIN(budget->limits.jobs, g_get_num_processors()), MAX_MATCH_THREADS);
}

size_t resource_budget_workspace(const ResourceBudget *budget)
{
    return CLAMP(budget->limits.memory / 32, MIN_WORKSPACE, INT32_MAX);
}

size_t resource_budget_block_size(const ResourceBudget *budget)
{
    return CLAMP(budget->limits.memory / 8192, MIN_BLOCK, MAX_BLOCK);
}
