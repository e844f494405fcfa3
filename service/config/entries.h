/* The `defaults` and `tables` sections. */
#pragma once

#include "service/config/config.h"

/* Adds to config->entries each one that has no problem. The connections must have been read. */
void entries_read(Config *config);
