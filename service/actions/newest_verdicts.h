/* Where every table stands, in a fixed number of queries. It writes nothing. */
#pragma once

#include "service/actions/gate_answer.h"

/*
 * An array, by id, with an object for each table that ought to be checked and each broken entry: the gate of its newest
 * checked partition, with `owner`, `rows` and `error`. So a verdict that a later sync has outdated shows as waiting.
 */
json_t *newest_verdicts_json(const Config *config, Store *store, Signals *signals, GError **error);
