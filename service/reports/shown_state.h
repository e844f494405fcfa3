/* A partition's gate in one word, as the console shows it. */
#pragma once

#include "service/schedule/state_machine.h"

#include <jansson.h>

/* Worst first. */
typedef enum {
    SHOWN_CRITICAL,
    SHOWN_ERROR,
    SHOWN_SYNC_FAILED,
    SHOWN_LATE,
    SHOWN_WARNING,
    SHOWN_CHECKING,
    SHOWN_SYNCING,
    SHOWN_WAITING,
    SHOWN_UNCHECKED, /* of an earlier night, and nothing is known of it */
    SHOWN_ACCEPTED,
    SHOWN_MINOR,
    SHOWN_WAIVED,
    SHOWN_MATCH,
    SHOWN_NOT_DUE,
    SHOWN_STATES,
} ShownState;

/* Never SHOWN_CHECKING or SHOWN_UNCHECKED, which a partition's state cannot tell. */
ShownState shown_state_of_gate(const Gate *gate, const PartitionState *state, const PartitionRules *rules, int64_t now);

/* Of one check, or of one report of a sync that failed or is late. */
ShownState shown_state_of_check(CheckKind kind, Status status, Severity severity, bool waived);

/* For console/state.html: its `name`, of the catalogue's group `state`, and its classes `colour` and `code`. */
json_t *shown_state_json(ShownState state);
