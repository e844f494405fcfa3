/* What can still be told of entries of `tables` whose text does not parse. */
#pragma once

#include <glib.h>
#include <libconfig.h>

/*
 * Adds a group to `list` for each entry that the text seems to hold, with what it says of the table's name, id, source,
 * profile, owner and level. If the text may set masks, each group masks every column. It stops once it has
 * passed CONFIG_MAX_ENTRIES.
 */
void entries_salvage(const char *text, config_setting_t *list);

/* Just past the bracket that closes the one at `opening`, or NULL. */
const char *bracket_end(const char *opening);
