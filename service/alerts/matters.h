/*
 * Incidents that are told as one matter: a fault that recurs in a table's partitions, or syncs that are late together.
 * Each keeps its own incident. Both functions are called in a transaction, and leave saving to the caller.
 */
#pragma once

#include "service/alerts/announce.h"

/* Puts the incident in the matter of a neighbouring partition whose fault `result` repeats, or else in none. */
MUST_CHECK bool matter_join_recurring(const Announcer *announcer, Incident *incident, const TableResult *result,
                                      GError **error);

/* Makes one matter of late syncs (Incident) that nobody has heard of, if they are many or many just were. */
MUST_CHECK bool matter_join_late(const Announcer *announcer, const GPtrArray *late, GError **error);
