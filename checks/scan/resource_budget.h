/* The limits that all checks of a process share. docs/architecture.md gives the order in which slots are taken. */
#pragma once

#include "checks/scan/reader_slots.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    uint32_t jobs;         /* queries that read rows at one time */
    uint64_t memory;       /* bytes of rows held before they spill to disk */
    const char *spill_dir; /* borrowed; NULL: the system's folder for temporary files */
} ResourceLimits;

typedef struct ResourceBudget ResourceBudget;

ResourceLimits resource_limits_default(void);
ResourceBudget *resource_budget_new(const ResourceLimits *limits);
void resource_budget_free(ResourceBudget *budget);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResourceBudget, resource_budget_free)

/* A counting semaphore. */
typedef struct {
    GMutex lock;
    GCond freed;
    uint32_t free;
} Slots;

struct ResourceBudget {
    ResourceLimits limits;
    ReaderSlots *readers; /* one for each query that reads rows: `jobs` in all */
    Slots matchers;       /* one for each thread in group_by_key() */
    _Atomic uint64_t reserved;
};

void slots_take(Slots *slots);
void slots_give(Slots *slots);

/* Whether `bytes` more of rows may stay in memory. If so, resource_budget_release() gives them back. */
bool resource_budget_reserve(ResourceBudget *budget, size_t bytes);
void resource_budget_release(ResourceBudget *budget, size_t bytes);

uint32_t resource_budget_match_threads(const ResourceBudget *budget);

/* How many bytes of records one thread may sort or group at a time. */
size_t resource_budget_workspace(const ResourceBudget *budget);
size_t resource_budget_block_size(const ResourceBudget *budget);
