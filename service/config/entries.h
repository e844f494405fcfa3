/* The `defaults` and `tables` sections. */
#pragma once

#include "service/config/config.h"

/* Adds each entry to config->entries, or else to config->broken. The connections must have been read. */
void entries_read(Config *config);

/* Moves config->entries[index] to config->broken. Pointers to it stay valid. */
void entries_set_aside(Config *config, guint index, const char *mistake);
