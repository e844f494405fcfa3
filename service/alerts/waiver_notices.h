/* Tells a table's people that its waivers are about to end. */
#pragma once

#include "checks/model/waiver.h"
#include "service/config/config.h"
#include "service/history/store.h"

/* How long before its end a waiver is announced. One of less than twice that is announced halfway through. */
#define WAIVER_NOTICE (3 * G_TIME_SPAN_DAY)

/*
 * Queues one text for each of the table's channels, about those of `waivers` whose notice is due and has not been
 * given. If this config has no such channel, the notice is left to another.
 */
MUST_CHECK bool waiver_notices_queue(const Config *config, Store *store, const TableSpec *table,
                                     const GPtrArray *waivers, GError **error);
