/* The `runs` table: one line for each call that recorded something. */
#pragma once

#include "service/history/store.h"

/* Such as 20261225-003000-7f3a9c: it sorts by time, in UTC. */
char *run_id_new(void);

/* Does nothing if the run is there. `resume_key` stands for what was asked, and is NULL if it cannot be resumed. */
MUST_CHECK bool runs_add(Store *store, const char *id, const char *command, int64_t started_at, const char *resume_key,
                         GError **error);
MUST_CHECK bool runs_finish(Store *store, const char *id, GError **error);

/*
 * Gives the run to go on with, or to begin, and holds its lease. If a recent run with this key neither finished nor
 * is alive, that is the one, and `*resumed` is true.
 */
char *runs_claim(Store *store, const char *resume_key, bool fresh, bool *resumed, GError **error);

/* Whether that command has recorded anything since then. */
MUST_CHECK bool runs_any_since(Store *store, const char *command, int64_t since, bool *any, GError **error);

/* The run's last verdict on the partition under that sync; `*check_id` is 0 if it has none. */
MUST_CHECK bool runs_find_verdict(Store *store, const char *id, const char *table, const char *partition,
                                  const char *sync_id, int64_t *check_id, GError **error);
