/* The tables that a config's globs pass over although they were likely meant. */
#pragma once

#include "service/config/tables.h"

/*
 * Adds a string for each glob that matches no table or whose ids `gate` would misread, and for each table that only a
 * later shard of a glob has.
 */
void glob_gaps_warn(const Config *config, const TableSet *set, GPtrArray *warnings);
