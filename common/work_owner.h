/*
 * Whom a thread works for: under `tick`, a table. Sessions and reader slots use it to keep one table that has stalled
 * from holding up the others. The threads of parallel_for() inherit it.
 */
#pragma once

/* Only its address is used. NULL, the default, is nobody, to whom no such rule applies. */
void work_owner_set(const void *owner);
const void *work_owner(void);
