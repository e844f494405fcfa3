/* Progress at the foot of a terminal: tables, rows, rate and time left. It shows nothing anywhere else. */
#pragma once

#include "checks/run/check.h"

typedef struct Meter Meter;

Meter *meter_new(size_t checks);
void meter_free(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_free)

/* Gives what the engine is to count in. `name` must outlive the meter. */
Progress *meter_begin(Meter *meter, size_t index, const char *name);
void meter_end(Meter *meter, size_t index);
