/* A check's temporary file. It has no name, so nothing is left behind however the process ends. Thread-safe. */
#pragma once

#include "checks/scan/resource_budget.h"

typedef struct {
    ResourceBudget *budget;
    GMutex lock;
    int file; /* -1 until it is needed */
    _Atomic uint64_t size;
} Spill;

Spill *spill_new(ResourceBudget *budget);
void spill_free(Spill *spill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spill, spill_free)

/* Sets aside `length` bytes, and returns where they start. */
uint64_t spill_reserve(Spill *spill, uint64_t length);
MUST_CHECK bool spill_write(Spill *spill, uint64_t offset, const char *data, size_t length, GError **error);
MUST_CHECK bool spill_read(Spill *spill, uint64_t offset, char *data, size_t length, GError **error);

/* Another nameless file in the same folder, or -1. */
int spill_open_file(const ResourceBudget *budget, GError **error);

/* Says what `errno` means for a file there. Always false. */
bool spill_fail(const ResourceBudget *budget, GError **error);
