/*
 * Bytes that are written once and read back later, such as a finished check's result. All spools of a process share
 * an allowance of memory, and past it one nameless file.
 *
 * No call returns an error. If the file cannot be written, a warning names its folder, and the bytes stay in memory.
 * If it cannot be read back, the process says so and exits with status 2, as it would end if it ran out of memory.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Call it before any thread starts. `memory` is the whole budget, of which spools take a share. NULL: $TMPDIR. */
void spool_configure(const char *folder, uint64_t memory);

/* For one thread at a time while it is written; any number may then read it. */
typedef struct Spool Spool;

Spool *spool_new(void);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

void spool_append(Spool *spool, const void *data, size_t length);

/* Ends the writing, and gives up its buffer, which is outside the allowance. */
void spool_seal(Spool *spool);

uint64_t spool_length(const Spool *spool);
void spool_read(const Spool *spool, uint64_t offset, void *data, size_t length);
