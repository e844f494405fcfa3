/* Recognises the rows that waivers name by their keys. */
#pragma once

#include "checks/match/fetched_row.h"

/* Whether the waiver is of a key, and names just the columns of this plan's. */
bool waiver_fits_key(const Waiver *waiver, const Plan *plan);

/* The waiver's value for one of the plan's key columns; NULL if it has none. */
const char *waiver_key_value(const Waiver *waiver, const Plan *plan, size_t column);

/* Reads such a value as its column's type. `text` may be overwritten, and must live as long as `canonical`. */
MUST_CHECK bool waiver_key_read(Codec *codec, char *text, CanonicalValue *canonical, GError **error);

/* From a key's digest, as typed and in its plainest form, to its Waiver. Empty if no waiver fits the plan's key. */
GHashTable *waived_keys_new(const Plan *plan);

/* The waiver of the row's key, as it is listed or in its plainest form (7 for 7.00); or NULL. */
const Waiver *waived_keys_find(GHashTable *keys, const Plan *plan, const Row *row);
