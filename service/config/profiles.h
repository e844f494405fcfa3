/* The `profiles` section: named groups of table settings, which an entry lays over `defaults`. */
#pragma once

#include "service/config/config.h"

/* Reads each profile once, so that a mistake in it is listed even if no entry uses it. */
void profiles_check(Config *config);

/* Reads over `entry` the profiles that its node names, or else `defaults` does. An unknown name becomes a problem. */
void profiles_apply(const Config *config, TableConfig *entry);
