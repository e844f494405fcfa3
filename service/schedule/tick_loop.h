/*
 * A tick's checks run in batches, each on a thread of its own. While any batch runs, the calling thread polls for new
 * work, so that a long check holds up no other table, even where the scheduler starts no second tick.
 */
#pragma once

#include "service/schedule/agenda.h"

/* Called about once a minute while checks run. If it fails, it is called again at the next poll. */
typedef bool (*TickHeartbeat)(const Agenda *agenda, GError **error);

/* Performs all that is due, and adds each TableResult to `results`, also if it fails or is interrupted. */
MUST_CHECK bool tick_loop_run(Agenda *agenda, TickHeartbeat heartbeat, GPtrArray *results, GError **error);
