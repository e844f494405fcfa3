/* The limit on queries that read rows. Thread-safe. */
#pragma once

#include "checks/db/db.h"

typedef struct ReaderSlots ReaderSlots;

ReaderSlots *reader_slots_new(uint32_t count);
void reader_slots_free(ReaderSlots *slots);

/*
 * Allows one query more than `count` when one table, or one server, has held every slot for `patience`. It goes to
 * another table (see work_owner.h), or to another server. Call it before any slot is taken.
 */
void reader_slots_allow_spare(ReaderSlots *slots, GTimeSpan patience);

/* For a query on `db`, which holds one slot at most. */
void reader_slots_take(ReaderSlots *slots, const Db *db);
MUST_CHECK bool reader_slots_take_within(ReaderSlots *slots, const Db *db, GTimeSpan timeout);
void reader_slots_give(ReaderSlots *slots, const Db *db);
