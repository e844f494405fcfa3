/*
 * The requests that wait at a gate. Those with the same question form a group, and take turns at reading for it.
 * Thread-safe. Nothing here reads a gate, sleeps or looks at a clock; times are monotonic.
 */
#pragma once

#include "service/console/api/gate_reading.h"

enum { MAX_WAITING_GATES = 256 };

typedef struct GateGroup GateGroup;

typedef struct {
    GateGroup *group;
    int64_t arrived;
    int64_t until;
    bool has_begun; /* it has seen the gate not ready */
} GateWaiter;

/* Sets `group`. False if MAX_WAITING_GATES are waiting. */
bool gate_waiter_join(GateWaiter *waiter, const GateQuestion *question);
void gate_waiter_leave(GateWaiter *waiter);

typedef enum { WAITER_ANSWERS, WAITER_READS, WAITER_RESTS } WaiterMove;

typedef struct {
    WaiterMove move;
    GateReading *answer; /* for WAITER_ANSWERS: a new reference, to one that began after the waiter arrived */
    GTimeSpan rest;      /* for WAITER_RESTS */
} WaiterTurn;

/* After WAITER_READS, the group waits for this waiter's gate_waiter_share(). */
WaiterTurn gate_waiter_next(GateWaiter *waiter, int64_t now);

/* Takes the reading, whose queries took `cost`. */
void gate_waiter_share(const GateWaiter *waiter, GateReading *reading, GTimeSpan cost, int64_t now);
