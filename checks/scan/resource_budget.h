/* The limits that all checks of a process share. */
#pragma once

#include "common/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* What all the checks of a process share. */
typedef struct {
    uint32_t jobs;         /* queries that read rows at one time */
    uint64_t memory;       /* bytes of rows held before they spill to disk */
    const char *spill_dir; /* borrowed; NULL: the system's folder for temporary files */
} ResourceLimits;

typedef struct ResourceBudget ResourceBudget;

ResourceLimits resource_limits_default(void);
ResourceBudget *resource_budget_new(const ResourceLimits *limits);
void resource_budget_free(ResourceBudget *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResourceBudget, resource_budget_free)

typedef struct {
    GMutex lock;
    GCond freed;
    uint32_t free;
} Slots;

struct ResourceBudget {
    ResourceLimits limits;
    Slots readers;  /* taken only while holding a session, so that a taker always gets on */
    Slots matchers; /* each may use engine_workspace() bytes */
    _Atomic uint64_t held;
};

void slots_take(Slots *slots);
bool slots_take_within(Slots *slots, GTimeSpan patience);
void slots_give(Slots *slots);

/* Whether `bytes` more of rows may stay in memory. If so, engine_unhold() gives them back. */
bool engine_hold(ResourceBudget *engine, size_t bytes);
void engine_unhold(ResourceBudget *engine, size_t bytes);

uint32_t engine_match_threads(const ResourceBudget *engine);

/* How many bytes of records one thread may sort or group at a time. */
size_t engine_workspace(const ResourceBudget *engine);
size_t engine_block_size(const ResourceBudget *engine);
