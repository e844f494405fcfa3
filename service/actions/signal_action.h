/* Says that a table's sync has finished, begun or failed. */
#pragma once

#include "service/actions/action.h"

/*
 * Sets `signal` in Redis for each partition of the option `date`, as a new sync. Appends {table, partition, status,
 * sync_id} to `sent` for each one that Redis took, even if a later one fails. It needs no history, and records nothing.
 */
MUST_CHECK bool signal_send(ActionCall *call, Signal signal, json_t *sent, GError **error);

/*
 * The same for the option `signal`, which is a value as a sync would set it in Redis; and then stores and records it
 * in the history. Gives {signals, recorded}. A `running` that is refused would leave the gate open, so a history that
 * fails, or a NULL store, only makes `recorded` false.
 */
json_t *action_signal(ActionCall *call, GError **error);
