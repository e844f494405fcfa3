/* Whether a partition may be used: its verdict, its signal and a person's acceptance, taken together. */
#pragma once

#include "service/history/partitions.h"
#include "service/schedule/signals.h"

#include <jansson.h>

typedef struct {
    Signal signal;
    PartitionState state;
    Status status; /* waiting unless the verdict is on the latest sync */
    Severity severity;
    const char *waiting_for; /* static; NULL unless it is waiting */
    char *accepted_by;       /* NULL unless an acceptance holds */
    char *accepted_reason;
} GateState;

/* Whether the latest check was made on what this signal's sync left. With no signal, any check was. */
bool gate_state_is_current(const PartitionState *state, const Signal *signal);

/* For people: why a partition with this signal cannot be checked. NULL if it can. */
const char *gate_state_signal_obstacle(const Signal *signal);

GateState *gate_state_read(Store *store, const TableConfig *table, Partition partition, const Signal *signal,
                           GError **error);
void gate_state_free(GateState *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateState, gate_state_free)

json_t *gate_state_to_json(const GateState *gate, const TableConfig *table, Partition partition);

/* Records that a person opens the gate. Call it inside a transaction. */
MUST_CHECK bool gate_state_accept(Store *store, const TableConfig *table, Partition partition, const Signal *signal,
                                  const char *person, const char *reason, GError **error);

/* Sets the verdict's key from the history, and settles the signal if the history has all that follows from it. */
MUST_CHECK bool gate_state_publish(Store *store, Signals *signals, const TableConfig *table, Partition partition,
                                   const Signal *signal, GError **error);
